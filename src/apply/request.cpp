#include "apply/request.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apply/label_checks.hpp"
#include "classify/kinds/stand_ins.hpp"

namespace ordq {
namespace {

constexpr int kMostRowsToChooseOn = 30'000;

bool needs_choice(const Recipe& asked) {
  return asked.method == nullptr || asked.method->own_grid != nullptr;
}

/// What the request fixes of the recipe: its method may be null, and its classifier's kind too.
/// `given` receives the method's parameters that it names.
Recipe asked_recipe(const FitRequest& request, Params& given) {
  Recipe recipe;
  Names pairs = request.params;
  Names known;
  const auto take = [&](const ParamTable& table) {
    std::ranges::copy(names_of(table), std::back_inserter(known));
    return take_params(table, pairs);
  };
  bool own_classifier = false;
  if (!request.method.empty()) {
    recipe.method = &method_named(request.method);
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
  if (method->needs_posteriors(recipe.params) && !model.own_classifier &&
      !kinds::has_posteriors(recipe.classifier))
    throw InputError(
        fmt::format("method `{}` needs probabilities, and there are only labels", method->name), {},
        "choose `cc`, `acc`, `o-acc`, `ibu` or `run`");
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

Candidates candidates_for(const Recipe& asked, const Params& given, const Outline& outline,
                          const Features& features) {
  const DataTraits data{.ordered = outline.ordered,
                        .sparse = features.sparse().width > 0,
                        .classes = count_of(outline.classes)};
  const auto classifier =
      asked.classifier.kind != nullptr ? std::optional(asked.classifier) : std::nullopt;
  return asked.method != nullptr ? own_candidates(*asked.method, given, classifier, data)
                                 : usual_candidates(classifier, data);
}

/// A large file chooses on a random part, in which no class is lost.
Selection choose(const Candidates& candidates, const Intake& intake, const Dataset& data,
                 const TrainingPool& pool, const Features& features, int threads) {
  if (data.rows.count() <= kMostRowsToChooseOn)
    return select_recipe(candidates, data.outline.ordered, pool, features, threads);
  const Items part =
      pool.parts({.holdout = 1.0 * kMostRowsToChooseOn / data.rows.count()}).front().scored;
  return select_recipe(candidates, data.outline.ordered,
                       TrainingPool(pool.strata().subset(part), pool.seed()),
                       Features(intake.encode(data.rows, part)), threads);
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
  const Notices warnings = check_labelled_data(data, intake, recipe.method);
  tell(notices);
  const TrainingPool pool(data.outline.strata(), request.seed, data.outline.held_out);
  std::optional<Selection> selection;
  if (needs_choice(recipe)) {
    selection = choose(candidates_for(recipe, given, data.outline, features), intake, data, pool,
                       features, request.threads);
    recipe = selection->recipe;
  }
  Quantifier quantifier = fit_quantifier(intake, recipe, pool, features, request.threads);
  quantifier.warn(warnings);
  return {.quantifier = std::move(quantifier), .selection = selection};
}

}  // namespace ordq
