#include "apply/quantifier.hpp"

#include "apply/diagnosis.hpp"
#include "apply/identifiability.hpp"
#include "apply/label_checks.hpp"
#include "core/parallel.hpp"

namespace ordq {

FeatureRows Intake::encode(const Rows& rows, const Items& chosen) const {
  if (const auto* encoder = std::get_if<Encoder>(&encoding)) return encoder->encode(rows, chosen);
  return {.dense = std::get<GivenScores>(encoding).read(rows)(chosen, Eigen::all)};
}

OtherAnswers Intake::count_other_answers(const Rows& rows) const {
  const auto* given = std::get_if<GivenScores>(&encoding);
  return given != nullptr ? given->count_other_answers(rows) : OtherAnswers{};
}

Intake intake_of(const Dataset& data, const DataSpec& spec,
                 std::variant<Encoder, GivenScores> encoding) {
  Dataset layout{.outline = {.classes = data.outline.classes, .ordered = data.outline.ordered},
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

std::vector<Record> run_fits(const ModelSpec& model, const TrainingPool& pool,
                             const Features& features, int threads) {
  const std::vector<FitSpec> fits = fits_of(model, pool);
  std::vector<Record> states(fits.size());
  for_each_number(count_of(fits), threads,
                  [&](int i) { states[i] = run_fit(fits[i], pool, features); });
  return states;
}

Quantifier fit_quantifier(Intake intake, const Recipe& recipe, const TrainingPool& pool,
                          const Features& features, int threads) {
  const ModelSpec model = recipe.model();
  const std::vector<Record> states = run_fits(model, pool, features, threads);
  Quantifier fitted{.intake = std::move(intake),
                    .recipe = recipe,
                    .scorer = scorer_state(model, states, pool, features),
                    .labelled = assemble(model, states, pool, features).labelled};
  require_finite(fitted.labelled.scores);
  if (model.has_probes()) fitted.profile.emplace(features, pool.strata());
  const auto rows = embed_of(recipe, fitted.labelled).labelled_rows(fitted.labelled);
  fitted.warn(warn_of_alike_classes(fitted.labelled, *rows, fitted.classes()));
  fitted.warn(warn_of_rank_deficiency(*recipe.method, fitted.labelled, rows, fitted.classes()));
  fitted.warn(warn_of_balanced_weights(recipe, fitted.labelled.training_shares));
  return fitted;
}

}  // namespace ordq
