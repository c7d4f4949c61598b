#include "apply/request.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apply/clusters.hpp"
#include "apply/label_checks.hpp"
#include "classify/kinds/stand_ins.hpp"

namespace ordq {
namespace {

constexpr int kMostRowsToChooseOn = 30'000;

bool needs_choice(const Recipe& asked) {
  return asked.method == nullptr || asked.method->own_grid != nullptr;
}

/// The shift that the request names, if any, in its proper spelling.
std::optional<Value> asked_shift(const FitRequest& request) {
  if (request.shift.empty()) return std::nullopt;
  const Param& param = *find_named(method_named("bayes").params, "shift");
  if (std::optional<Value> shift = param.accept(request.shift)) return shift;
  throw InputError("there is no shift " + ticked(request.shift), {}, "give " + param.requirement());
}

/// Turns `--shift` into the parameter of a named method.
void add_shift(const Value& shift, const Method& method, Names& pairs) {
  if (find_named(method.params, "shift") == nullptr) {
    if (shift == Value("prior")) return;
    throw InputError(fmt::format("method `{}` assumes that only the shares change", method.name),
                     {}, "remove `--shift`, or remove `--method`");
  }
  if (std::ranges::any_of(pairs, [](const std::string& pair) {
        return fold(trim(pair.substr(0, pair.find('=')))) == "shift";
      }))
    throw InputError("the shift is given twice", {}, "remove `--shift` or `--param shift`");
  pairs.push_back("shift=" + to_text(shift));
}

/// What the request fixes of the recipe: its method may be null, and its classifier's kind too.
/// `given` receives the method's parameters that it names, or without a method the shift.
Recipe asked_recipe(const FitRequest& request, Params& given) {
  Recipe recipe;
  Names pairs = request.params;
  Names known;
  const auto take = [&](const ParamTable& table) {
    std::ranges::copy(names_of(table), std::back_inserter(known));
    return take_params(table, pairs);
  };
  bool own_classifier = false;
  const std::optional<Value> shift = asked_shift(request);
  if (request.method.empty()) {
    given.set("shift", shift.value_or("auto"));
  } else {
    recipe.method = &method_named(request.method);
    if (shift) add_shift(*shift, *recipe.method, pairs);
    given = take(recipe.method->params);
    recipe.params = with_defaults(recipe.method->params, given);
    try {
      own_classifier = recipe.method->model(recipe.params).own_classifier.has_value();
    } catch (const std::invalid_argument& conflict) {
      throw InputError(conflict.what(), {}, "change or remove one of these keys");
    }
  }
  if (own_classifier && !request.classifier.empty())
    throw InputError(fmt::format("method `{}` uses no classifier here", recipe.method->name), {},
                     "remove `--classifier`");
  if (own_classifier) {
    recipe.classifier = *recipe.method->model(recipe.params).own_classifier;
  } else if (request.scores != FitRequest::Scores::kFitted) {
    recipe.classifier = kinds::given_scores(request.scores == FitRequest::Scores::kPosteriors);
  } else if (!needs_choice(recipe) || !request.classifier.empty()) {
    const ClassifierKind& kind =
        classifier_named(request.classifier.empty() ? "lr" : request.classifier);
    recipe.classifier = {.kind = &kind, .params = with_defaults(kind.params, take(kind.params))};
  }
  for (const std::string& pair : recipe.classifier.kind == nullptr ? pairs : Names{}) {
    const std::string key = pair.substr(0, pair.find('='));
    if (std::ranges::any_of(all_classifiers(), [&](const ClassifierKind& kind) {
          return find_named(kind.params, key) != nullptr;
        }))
      throw InputError(fmt::format("`{}` is a parameter of a classifier", key), {},
                       "name it with `--classifier`");
  }
  refuse_other_params(pairs, known);
  return recipe;
}

void require_suitable(const Recipe& recipe, const Outline& outline, bool given) {
  const ClassifierKind* kind = recipe.classifier.kind;
  const Method* method = recipe.method;
  std::string ordinal_part =
      method != nullptr ? method->ordinal_part(recipe.params, method->name) : "";
  if (kind != nullptr && kind->ordinal) ordinal_part = "classifier " + ticked(kind->name);
  if (!outline.ordered && !ordinal_part.empty()) {
    throw InputError(ordinal_part + " needs ordered classes, and these have no order", {},
                     "list them in order with `--classes`; they are " + listed(outline.classes));
  }
  if (method != nullptr && count_of(outline.classes) > method->most_classes)
    throw InputError(too_many_classes(*method, count_of(outline.classes)), {},
                     "choose another, such as `sld`");
  if (kind == nullptr) return;
  if (!given && outline.sparse_entries > 0 && !kind->takes_sparse(recipe.classifier.params)) {
    throw InputError(fmt::format("{} cannot take sparse features, such as those of text",
                                 method != nullptr ? recipe.text() : kind->name),
                     {}, "use a linear classifier, such as `lr`");
  }
  if (method == nullptr) return;
  const ModelRecipe model = method->model(recipe.params);
  if (given && (model.combination != nullptr || model.committee.members > 0))
    throw InputError(fmt::format("method `{}` fits classifiers of its own", method->name), {},
                     "choose another, such as `acc`");
  if (method->needs_posteriors(recipe.params) && !method->takes_labels && !model.own_classifier &&
      !kinds::has_posteriors(recipe.classifier))
    throw InputError(
        fmt::format("method `{}` needs probabilities, and there are only labels", method->name), {},
        "choose `bayes`, `cc`, `acc`, `o-acc`, `ibu` or `run`");
}

void require_classes_not_measurements(const Dataset& data, const DataSpec& spec) {
  const int classes = count_of(data.outline.classes);
  if (!spec.classes.cuts.empty() || !spec.classes.classes.empty() ||
      classes <= std::max(30, data.rows.count() / 5))
    return;
  throw InputError(
      fmt::format("column {} has {} in {}", ticked(spec.label), counted(classes, "distinct value"),
                  counted(data.rows.count(), "row")),
      {.file = spec.path}, "make classes of numbers with `--cuts`, or check `--label`");
}

Intake learn_intake(const Dataset& data, DataSpec spec, FitRequest::Scores scores,
                    Notices& notices) {
  if (scores == FitRequest::Scores::kPosteriors)
    return intake_of(data, spec, GivenScores::of_posteriors(data, notices));
  if (scores == FitRequest::Scores::kPredictions)
    return intake_of(data, spec, GivenScores::of_predictions(data, spec.classes.cuts, notices));
  const Items all = all_items(data.rows.count());
  // Few texts share few words.
  spec.terms.min_df = std::clamp(data.rows.count() / 100, 1, spec.terms.min_df);
  require_terms(data, all, spec.terms, {});
  return intake_of(data, spec, Encoder(data, all, spec));
}

struct Selection {
  Recipe recipe;
  Assessment assessment;
};

/// The choice is made on the folds of the default seed, so the user's seed does not change it. A
/// large file chooses on a random part, in which no class is lost.
Selection select(const Candidates& candidates, const Intake& intake, const Dataset& data,
                 const Strata& strata, const Features& features, int threads) {
  const SelectionOptions options{.measure = measures_for(data.outline.ordered).front(),
                                 .has_groups = !data.outline.groups.empty(),
                                 .seed = Key().with("selection"),
                                 .threads = threads};
  const auto select_on = [&](const Strata& own_strata, const Features& own_features) {
    const TrainingPool pool(own_strata, Key().with(kDefaultSeed));
    const Selector selector(candidates, pool, own_features, options);
    const CandidateIndex choice = selector.choose(all_items(own_features.items()));
    return Selection{.recipe = candidates.recipe(choice.classifier, choice.setting),
                     .assessment = assess(selector)};
  };
  if (data.rows.count() <= kMostRowsToChooseOn) return select_on(strata, features);
  const Items part =
      divide(strata, {.holdout = 1.0 * kMostRowsToChooseOn / data.rows.count()}, options.seed)
          .front()
          .scored;
  return select_on(strata.subset(part), Features(intake.encode(data.rows, part)));
}

}  // namespace

void check_request(const FitRequest& request) {
  Params given;
  static_cast<void>(asked_recipe(request, given));
}

FitOutcome fit_request(const FitRequest& request, const Dataset& data, const DataSpec& spec,
                       const std::function<void(const Notices&)>& tell) {
  Params given;
  Recipe recipe = asked_recipe(request, given);
  require_classes_not_measurements(data, spec);
  require_suitable(recipe, data.outline, request.scores != FitRequest::Scores::kFitted);
  Notices notices;
  const Intake intake = learn_intake(data, spec, request.scores, notices);
  const Features features(intake.encode(data.rows, all_items(data.rows.count())));
  Notices warnings = check_labelled_data(data, intake, recipe.method);
  Strata strata = data.outline.strata();
  strata.groups = clusters_of(data, notices);
  tell(notices);
  int compared = 1;
  std::optional<Assessment> assessment;
  if (needs_choice(recipe)) {
    Constraints fixed{.method = recipe.method, .params = given};
    if (recipe.classifier.kind != nullptr) fixed.classifier = recipe.classifier;
    const Candidates candidates = candidates_for(fixed,
                                                 {.ordered = data.outline.ordered,
                                                  .sparse = features.sparse().width > 0,
                                                  .classes = strata.classes},
                                                 !data.outline.groups.empty(), warnings);
    Selection selection = select(candidates, intake, data, strata, features, request.threads);
    recipe = std::move(selection.recipe);
    assessment = std::move(selection.assessment);
    compared = count_of(candidates.classifiers) * count_of(candidates.settings);
    std::ranges::copy(warn_of_low_coverage(*assessment, recipe.params),
                      std::back_inserter(warnings));
  }
  const TrainingPool pool(strata, request.seed, data.outline.held_out);
  Quantifier quantifier = fit_quantifier(intake, recipe, pool, features, request.threads);
  quantifier.labelled.design_effect =
      design_effect(quantifier.labelled, pool.scored(recipe.model().division()).groups);
  quantifier.warn(warnings);
  return {.quantifier = std::move(quantifier), .candidates = compared, .assessment = assessment};
}

}  // namespace ordq
