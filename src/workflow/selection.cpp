#include "workflow/selection.hpp"

namespace ordq {
namespace {

std::pair<double, double> standing(const ValidationSummary& trial, int measure, bool is_score) {
  const double error = Measure{.is_score = is_score}.loss(trial.errors[measure].mean);
  if (!trial.intervals) return {0, error};
  const double coverage = trial.intervals->coverage;
  return {std::max(0.0, 0.93 - coverage), error * (1 + 5 * std::max(0.0, coverage - 0.97))};
}

}  // namespace

ValidationSummary summarise_validation(const Matrix& values, const Items& samples, int measures) {
  const auto summary_of = [&](Index column) {
    const Vector chosen = values(samples, column);
    return summarise(span_of(chosen));
  };
  ValidationSummary summary;
  for (int measure = 0; measure < measures; ++measure)
    summary.errors.push_back(summary_of(measure));
  if (values.cols() > measures) {
    summary.intervals = {.coverage = summary_of(measures).mean,
                         .width = summary_of(measures + 1).mean,
                         .miss = summary_of(measures + 2).mean};
  }
  return summary;
}

int best_trial(std::span<const ValidationSummary* const> trials, int measure, bool is_score) {
  int best = -1;
  for (int i = 0; i < count_of(trials); ++i) {
    if (trials[i] == nullptr) continue;
    if (best < 0 ||
        standing(*trials[i], measure, is_score) < standing(*trials[best], measure, is_score))
      best = i;
  }
  return best;
}

}  // namespace ordq
