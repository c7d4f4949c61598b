#include "apply/selection.hpp"

#include <algorithm>
#include <limits>

#include "apply/diagnosis.hpp"
#include "apply/quantifier.hpp"
#include "classify/fitting.hpp"
#include "classify/kinds/list.hpp"
#include "core/parallel.hpp"
#include "numeric/products.hpp"
#include "sampling/samples.hpp"

namespace ordq {
namespace {

constexpr int kSelectionFolds = 5;
constexpr int kSelectionSampleSize = 500;
constexpr int kManyClasses = 50;

ClassifierSpec classifier_with(const std::string& name, const std::string& params) {
  return parse_recipe("cc", "", name, params).classifier;
}

/// Counting comes first.
std::vector<Recipe> recipes_on(ClassifierSpec classifier, bool ordered, int classes) {
  // One fit on all rows would be surer of itself than those that scored the labelled set, and so
  // bias every method that matches posteriors. The mean of those fits is not.
  if (classifier.kind->gives_posteriors && ensemble_folds(classifier) == 0)
    classifier.params.set("ensemble", std::int64_t{kSelectionFolds});
  std::vector<std::pair<const char*, std::string>> grid{{"cc", ""}};
  const bool soft = kinds::has_posteriors(classifier);
  const std::string folds =
      soft || kinds::is_given(classifier) ? "" : "folds=" + std::to_string(kSelectionFolds);
  grid.emplace_back(soft ? "pacc" : "acc", folds);
  if (soft) grid.emplace_back("sld", "");
  if (classes <= kManyClasses) {  // The others' time grows with the cube of the classes.
    if (soft) grid.insert(grid.end(), {{"pdfy", folds + " binning=count"}, {"edy", folds}});
    for (const char* tau : {" tau=1e-4", " tau=1e-3", " tau=1e-2"}) {
      if (ordered && classes > 2) grid.emplace_back(soft ? "o-pacc" : "o-acc", folds + tau);
    }
    if (ordered && !soft) grid.emplace_back("ibu", folds);
  }
  std::vector<Recipe> recipes;
  for (const auto& [method, params] : grid) {
    recipes.push_back(parse_recipe(method, params, "lr", ""));
    recipes.back().classifier = classifier;
  }
  return recipes;
}

Labelled part_of(const Labelled& whole, const Items& items) {
  const Scores& scores = whole.scores;
  return {.training_shares = whole.training_shares,
          .labels = pick(whole.labels, items),
          .scores = {.posteriors = scores.posteriors.size() > 0
                                       ? Matrix(scores.posteriors(items, Eigen::all))
                                       : Matrix(),
                     .labels = pick(scores.labels, items),
                     .label_count = scores.label_count}};
}

/// Of the rows of a labelled set, which stand part after part.
Strata scored_strata(const ModelSpec& model, const TrainingPool& pool) {
  Items items;
  for (const Part& part : pool.parts(model.validation.value_or(Validation{})))
    items.insert(items.end(), part.scored.begin(), part.scored.end());
  return pool.strata().subset(items);
}

/// The mean error of each recipe, all of them on one classifier.
Reals mean_errors(const std::vector<Recipe>& recipes, const Labelled& scored, const Strata& strata,
                  const Measure& measure, const Key& seed) {
  const int classes = scored.classes();
  const int samples = classes > kManyClasses ? 20 : 150;
  Reals errors(recipes.size());
  for (int half = 0; const Part& part : divide(strata, {.folds = 2}, seed)) {
    Items drawn_from = part.scored;
    lend_missing_classes(strata, drawn_from);
    const Labelled labelled = part_of(scored, part.fitting);
    const Labelled pool = part_of(scored, drawn_from);
    const SampleSeries series{
        .classes = classes, .size = kSelectionSampleSize, .seed = seed.with(half++)};
    const std::vector<Items> drawn = series.draw(0, samples, items_by_label(pool.labels, classes));
    const Matrix truths = series.shares(0, samples);
    for (int i = 0; const Recipe& recipe : recipes) {
      const Embed embed = embed_of(recipe, labelled);
      const Solver solver = recipe.method->solver(recipe.params, response_of(embed, labelled));
      const ItemRows rows = embed(pool.scores);
      Sample sample;
      for (int number = 0; number < samples; ++number) {
        sample.assign(rows, drawn[number]);
        const Vector shares = solver(sample).shares;
        const auto truth = truths.row(number);
        errors[i] += measure.error(span_of(truth), span_of(shares),
                                   smoothing_epsilon(kSelectionSampleSize)) /
                     (2 * samples);
      }
      ++i;
    }
  }
  return errors;
}

}  // namespace

std::vector<ClassifierSpec> default_classifiers(const Features& features) {
  const bool sparse = features.sparse().width > 0;
  std::vector<ClassifierSpec> classifiers;
  for (const std::string c : {"C=1", sparse ? "C=0.1" : "C=0.01", sparse ? "C=10" : "C=100"}) {
    classifiers.push_back(classifier_with("lr", c));
    classifiers.push_back(classifier_with("lr", c + " class_weight=balanced"));
  }
  if (!sparse) classifiers.push_back(classifier_with("forest", "trees=50 max_depth=16"));
  return classifiers;
}

Selection select_recipe(const std::vector<ClassifierSpec>& classifiers, bool ordered,
                        const TrainingPool& pool, const Features& features, int threads) {
  const Measure measure = measures_for(ordered).front();
  std::vector<std::vector<Recipe>> recipes(classifiers.size());
  std::vector<Reals> errors(classifiers.size());
  const int inner_threads = std::max(1, threads / count_of(classifiers));
  for_each_number(count_of(classifiers), threads, [&](int i) {
    recipes[i] = recipes_on(classifiers[i], ordered, pool.strata().classes);
    const ModelSpec model = recipes[i][1].model();
    const Labelled scored =
        assemble(model, run_fits(model, pool, features, inner_threads), pool, features).labelled;
    require_finite(scored.scores);
    errors[i] = mean_errors(recipes[i], scored, scored_strata(model, pool), measure,
                            pool.seed().with("selection"));
  });
  Selection best{.recipe = {},
                 .candidates = 0,
                 .measure = measure,
                 .sample_size = kSelectionSampleSize,
                 .error = std::numeric_limits<double>::infinity(),
                 .counting_error = errors.front().front()};
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    for (std::size_t j = 0; j < recipes[i].size(); ++j, ++best.candidates) {
      if (errors[i][j] >= best.error) continue;
      best.recipe = recipes[i][j];
      best.error = errors[i][j];
    }
  }
  return best;
}

}  // namespace ordq
