#include "infer/quantifier.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "infer/label_checks.hpp"

namespace ordq {

FeatureRows Preprocessor::encode(const Rows& rows, const Items& chosen) const {
  if (const auto* encoder = std::get_if<Encoder>(&encoding)) return encoder->encode(rows, chosen);
  return {.dense = std::get<GivenScores>(encoding).read(rows)(chosen, Eigen::all)};
}

std::optional<PretrainedEncoder> Preprocessor::pretrained() const {
  const auto* encoder = std::get_if<Encoder>(&encoding);
  return encoder != nullptr ? encoder->pretrained() : std::nullopt;
}

OtherAnswers Preprocessor::count_other_answers(const Rows& rows) const {
  const auto* given = std::get_if<GivenScores>(&encoding);
  return given != nullptr ? given->count_other_answers(rows) : OtherAnswers{};
}

std::string Quantifier::description() const {
  if (by_label.empty()) return recipe.text();
  Names distinct;
  for (const Quantifier& own : by_label) {
    if (!position_in(distinct, own.recipe.text())) distinct.push_back(own.recipe.text());
  }
  return fmt::format("{}, for each of {}", fmt::join(distinct, " or "),
                     counted(count_of(by_label), "label"));
}

void Quantifier::require_one_label(const std::string& action) const {
  if (by_label.empty()) return;
  throw InputError("with several labels for a row, ordq cannot " + action, {},
                   "fit a model of one label, on its column of 0 and 1");
}

FittedRepresentation Quantifier::fitted_representation(const Params& params) const {
  const Representation kind = recipe.method->representation(params);
  const bool is_stored = kind.restore && !representation.arrays().empty();
  return is_stored ? kind.restore(labelled, representation) : kind.learn(labelled);
}

Vector Quantifier::losses(const Rows& rows, const Features& features) const {
  const auto* given = std::get_if<GivenScores>(&preprocessor.encoding);
  if (given == nullptr) return inputs.losses(rows, features);
  // A model that has not measured its usual blanks cannot tell an excess.
  if (!given->are_predictions() || !std::isfinite(labelled.usual_loss.rows))
    return Vector::Zero(rows.count());
  return given->losses(scores_from(features.values()).labels);
}

void Quantifier::measure_gaps(const Dataset& data, const Features& features) {
  if (std::holds_alternative<Encoder>(preprocessor.encoding))
    inputs = InputProfile::of(data, features);
  labelled.usual_loss.rows = data.rows.count();
  labelled.usual_loss =
      usual_loss(losses(data.rows, features), data.info.labels, count_of(data.info.classes));
}

Preprocessor preprocessor_of(const Dataset& data, const DataSpec& spec,
                             std::variant<Encoder, GivenScores> encoding) {
  Dataset layout{.info = {.classes = data.info.classes,
                          .ordered = data.info.ordered,
                          .class_aliases = data.info.class_aliases},
                 .features = data.features,
                 .text_column = data.text_column,
                 .plan = data.plan};
  // Other marks are found out for each file, so that a new one may differ from the labelled one.
  const std::optional<char> separator =
      spec.csv.separator == ' ' ? spec.csv.separator : std::nullopt;
  return {.layout = std::move(layout),
          .spec = {.format = spec.format,
                   .table = spec.table,
                   .csv = {.header = !data.plan.header.numbered, .separator = separator}},
          .encoding = std::move(encoding)};
}

Quantifier assemble_quantifier(Preprocessor preprocessor, const Recipe& recipe,
                               std::vector<Record> states, const TrainingPool& pool,
                               const Features& features) {
  const ModelSpec model = recipe.model();
  Quantifier fitted{.preprocessor = std::move(preprocessor),
                    .recipe = recipe,
                    .labelled = labelled_set(model, states, pool, features)};
  states.erase(states.begin(), states.end() - scoring_fits(model, count_of(states)));
  fitted.scorer = scorer_state(model, std::move(states), pool, &features);
  if (model.has_probes()) fitted.profile.emplace(features, pool.strata());
  const FittedRepresentation represent = fitted.fitted_representation(recipe.params);
  fitted.representation = represent.state();
  const auto rows = represent.labelled_rows(fitted.labelled);
  fitted.warn(warn_of_alike_classes(fitted.labelled, *rows, fitted.classes()));
  fitted.warn(warn_of_rank_deficiency(*recipe.method, fitted.labelled, rows, fitted.classes()));
  fitted.warn(warn_of_balanced_weights(recipe, fitted.labelled.training_shares));
  return fitted;
}

}  // namespace ordq
