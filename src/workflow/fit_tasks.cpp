#include "workflow/fit_tasks.hpp"

#include <cmath>
#include <set>
#include <unordered_map>

#include "core/cancellation.hpp"
#include "core/version.hpp"
#include "workflow/archives.hpp"
#include "workflow/fit/fit.hpp"

namespace ordq {
namespace {

struct FitArguments {
  Items rows{};
  Names classes{};
  Strata strata{};           ///< Of the rows. It has groups only if `fit` is to know them.
  std::string data_table{};  ///< As TOML.
  std::int64_t seed = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & rows & classes & strata & data_table & seed;
  }
};

/// The data's features with only the categories that occur in these rows.
std::vector<Feature> features_in(const Dataset& data, const Items& rows) {
  std::vector<Feature> features = data.features;
  for (Index column = 0; column < count_of(features); ++column) {
    Names& categories = features[column].categories;
    if (categories.empty()) continue;
    std::set<int> seen;
    for (const int row : rows) {
      if (const double code = data.rows.values(row, column); !std::isnan(code))
        seen.insert(static_cast<int>(code));
    }
    if (!seen.empty()) categories = pick(categories, Items(seen.begin(), seen.end()));
  }
  return features;
}

/// These rows with the categories of `features`. Any other category reads as missing.
Rows rows_under(const std::vector<Feature>& features, const Dataset& data, const Items& chosen) {
  Rows rows = subset_of(data.rows, chosen);
  for (Index column = 0; column < count_of(features); ++column) {
    const auto codes = column_of<Reals>(data.features[column].categories, [&](const auto& name) {
      const std::optional<int> code = position_in(features[column].categories, name);
      return code ? static_cast<double>(*code) : NAN;
    });
    for (double& value : rows.values.col(column)) {
      if (!codes.empty() && !std::isnan(value)) value = codes[static_cast<int>(value)];
    }
  }
  return rows;
}

/// What `fit` would read from a file of just these rows.
Dataset training_data(const Dataset& data, const FitArguments& training) {
  Dataset own{.info = {.classes = training.classes,
                       .ordered = data.info.ordered,
                       .class_aliases = data.info.class_aliases,
                       .labels = training.strata.labels,
                       .weights = training.strata.weights,
                       .sparse_entries = data.info.sparse_entries,
                       .has_text = data.info.has_text},
              .features = features_in(data, training.rows),
              .text_column = data.text_column};
  own.rows = rows_under(own.features, data, training.rows);
  for (const Feature& feature : own.features)
    own.info.width += std::max(1, count_of(feature.categories));
  std::unordered_map<int, int> numbers;  // Groups are numbered as they first appear.
  for (const int group : training.strata.groups)
    own.info.groups.push_back(numbers.try_emplace(group, count_of(numbers)).first->second);
  return own;
}

/// Input: the data set.
Artifact fit_as_command(Inputs inputs, const Call& call) {
  const auto& arguments = call.arguments.as<FitArguments>();
  DataSpec spec = parse_data_table(arguments.data_table);
  if (spec.terms.tokens.empty()) spec.terms.tokens = kAnyScript;
  const FitRequest request{.seed = arguments.seed,
                           .threads = 1,
                           .monitor = [](const Status& /*status*/) { throw_if_cancelled(); }};
  const auto data = std::make_shared<Dataset>(training_data(inputs[0].as<Dataset>(), arguments));
  Quantifier fitted = fit_request(request, data, spec, nullptr).quantifier;
  return Artifact::of(SavedFit{.features = data->features,
                               .encoder = std::get<Encoder>(fitted.preprocessor.encoding),
                               .recipe = fitted.recipe,
                               .scorer = std::move(fitted.scorer),
                               .labelled = std::move(fitted.labelled),
                               .inputs = std::move(fitted.inputs)});
}

/// Inputs: the data set and the fit.
Artifact score_by_fit(Inputs inputs, const Call& call) {
  const auto& fit = inputs[1].as<SavedFit>();
  const Rows rows =
      rows_under(fit.features, inputs[0].as<Dataset>(), call.arguments.as<Portable<Items>>().held);
  const Items all = all_items(rows.count());
  ScoredPools scored;
  const Features features(fit.encoder.encode(rows, all));
  scored.pools.push_back(restore_scorer(fit.recipe.model(), fit.scorer)->score(features, all));
  scored.pools.front().losses = fit.inputs.losses(rows, features);
  require_finite(scored.pools.front());
  return Artifact::of(std::move(scored));
}

constexpr Operation kFitAsCommand{.name = "fit as command", .run = each_call<fit_as_command>};
constexpr Operation kScoreByFit{.name = "score by fit", .run = each_call<score_by_fit>};

// Rough guesses, until a run has measured them.
constexpr double kFittingSecondsPerRow = 1e-3;
constexpr double kScoringSecondsPerRow = 2e-5;

}  // namespace

TaskPtr saved_fit_task(const Study& study, const Fitting& fitting, bool use_groups,
                       const TaskPtr& data, const TaskContext& context) {
  FitArguments arguments{.rows = fitting.rows,
                         .classes = pick(study.info.classes, fitting.classes),
                         .strata = fitting.pool->strata(),
                         .data_table = to_toml(study.job.data),
                         .seed = study.job.seed};
  if (!use_groups) arguments.strata.groups.clear();
  // To `fit`, these two differ from their defaults even where to a study they do not.
  const TextOptions& terms = study.job.data.terms;
  return make_task(fitting.key.with(kFitAsCommand.name, release_key(), use_groups, terms.tokens,
                                    terms.tfidf.has_value()),
                   context.place({.operation = &kFitAsCommand,
                                  .arguments = Artifact::of(std::move(arguments)),
                                  .retention = Retention::kSaved,
                                  .cost = kFittingSecondsPerRow * count_of(fitting.rows),
                                  .cost_family = std::string(kFitAsCommand.name),
                                  .activity = "fitting"},
                                 Urgency::kFitting, "fit"),
                   {data});
}

TaskPtr saved_fit_scores(const TaskPtr& fit, const TaskPtr& data, const Items& rows,
                         const TaskContext& context) {
  return make_task(fit->key.with(ItemsView(rows)),
                   context.place({.operation = &kScoreByFit,
                                  .arguments = Artifact::of(Portable<Items>{rows}),
                                  .cost = kScoringSecondsPerRow * count_of(rows),
                                  .cost_family = std::string(kScoreByFit.name),
                                  .activity = "scoring"},
                                 Urgency::kScoring, "score"),
                   {data, fit});
}

std::vector<const Operation*> saved_fit_operations() { return {&kFitAsCommand, &kScoreByFit}; }

Key release_key() {
  Key key = Key().with(version());
  for (const Method& method : all_methods()) key = key.with(method.name, method.revision);
  for (const ClassifierKind& kind : all_classifiers())
    key = key.with(kind.name, ClassifierSpec{.kind = &kind}.revision());
  for (const TransformerKind& kind : all_transformers()) key = key.with(kind.name, kind.revision);
  return key;
}

}  // namespace ordq
