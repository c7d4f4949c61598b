#include "apply/selection.hpp"

#include <algorithm>

#include "apply/diagnosis.hpp"
#include "apply/quantifier.hpp"
#include "core/parallel.hpp"
#include "measure/intervals.hpp"
#include "sampling/samples.hpp"

namespace ordq {
namespace {

constexpr int kSelectionSampleSize = 500;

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

struct Merit {
  double error = 0;
  std::optional<IntervalScore> intervals{};
};

/// Adds the recipes' means on samples of `pool` to `merits`, with this weight.
void try_recipes(const std::vector<Recipe>& recipes, const Labelled& labelled, const Labelled& pool,
                 const Measure& measure, const Key& seed, double weight,
                 std::vector<Merit>& merits) {
  struct Embedded {
    Response response;
    std::shared_ptr<const ItemRows> rows;
  };
  const int classes = labelled.classes();
  const int samples = classes > kManyClasses ? 20 : 150;
  const SampleSeries series{.classes = classes, .size = kSelectionSampleSize, .seed = seed};
  const std::vector<Items> drawn = series.draw(0, samples, items_by_label(pool.labels, classes));
  const Matrix truths = series.shares(0, samples);
  const Memo<std::string, Embedded> embeddings;
  for (int i = 0; const Recipe& recipe : recipes) {
    const auto embedded = embeddings.get(recipe.method->embedding(recipe.params).name, [&] {
      const Embed embed = embed_of(recipe, labelled);
      return Embedded{.response = response_of(embed, labelled),
                      .rows = shared_rows(embed, pool.scores)};
    });
    const Solver solver = recipe.method->solver(recipe.params, embedded->response);
    Merit& merit = merits[i++];
    Sample sample;
    for (int number = 0; number < samples; ++number) {
      sample.assign(*embedded->rows, drawn[number]);
      const Estimate estimate = solver(sample);
      const auto truth = truths.row(number);
      merit.error += weight / samples *
                     measure.error(span_of(truth), span_of(estimate.shares),
                                   smoothing_epsilon(kSelectionSampleSize));
      if (!recipe.method->gives_intervals) continue;
      if (!merit.intervals) merit.intervals = IntervalScore{};
      merit.intervals->add(
          score_intervals(span_of(truth), span_of(estimate.low), span_of(estimate.high)),
          weight / samples);
    }
  }
}

/// The recipes share one classifier, whose scores these are.
std::vector<Merit> merits_of(const std::vector<Recipe>& recipes, const Labelled& scored,
                             const Strata& strata, const Measure& measure, const Key& seed) {
  std::vector<Merit> merits(recipes.size());
  for (int half = 0; const Part& part : divide(strata, {.folds = 2}, seed)) {
    Items drawn_from = part.scored;
    lend_missing_classes(strata, drawn_from);
    try_recipes(recipes, part_of(scored, part.fitting), part_of(scored, drawn_from), measure,
                seed.with(half++), 0.5, merits);
  }
  return merits;
}

}  // namespace

Selection select_recipe(const Candidates& candidates, bool ordered, const TrainingPool& pool,
                        const Features& features, int threads) {
  const Measure measure = measures_for(ordered).front();
  std::vector<std::vector<Merit>> merits(candidates.size());
  const int inner_threads = std::max(1, threads / count_of(candidates));
  for_each_number(count_of(candidates), threads, [&](int i) {
    const ModelSpec model = candidates[i].back().model();
    const Labelled scored =
        assemble(model, run_fits(model, pool, features, inner_threads), pool, features).labelled;
    require_finite(scored.scores);
    std::vector<Recipe> recipes = candidates[i];
    if (i == 0) recipes.push_back(parse_recipe("cc", "", "lr", ""));  // Only to compare with.
    merits[i] = merits_of(recipes, scored, pool.scored(model.division()), measure,
                          pool.seed().with("selection"));
  });
  Selection best{.recipe = candidates.front().front(),
                 .candidates = 0,
                 .measure = measure,
                 .sample_size = kSelectionSampleSize,
                 .error = 0,
                 .counting_error = merits.front().back().error};
  const Merit* leader = &merits.front().front();
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    for (std::size_t j = 0; j < candidates[i].size(); ++j, ++best.candidates) {
      const Merit& merit = merits[i][j];
      if (!(standing(merit.error, merit.intervals) < standing(leader->error, leader->intervals)))
        continue;
      best.recipe = candidates[i][j];
      leader = &merit;
    }
  }
  best.error = leader->error;
  return best;
}

}  // namespace ordq
