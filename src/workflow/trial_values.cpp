#include "workflow/trial_values.hpp"

#include <stdexcept>

#include "measure/intervals.hpp"

namespace ordq {

TrialValues stacked(std::span<const Artifact> blocks) {
  TrialValues all;
  Index rows = 0;
  for (const Artifact& block : blocks) rows += block.as<TrialValues>().values.rows();
  for (Index first = 0; const Artifact& block : blocks) {
    const auto& [values, unconverged] = block.as<TrialValues>();
    all.values.resize(rows, values.cols());
    all.values.middleRows(std::exchange(first, first + values.rows()), values.rows()) = values;
    all.unconverged += unconverged;
  }
  return all;
}

TrialRecorder::TrialRecorder(const EvaluationArguments& arguments, int samples)
    : validating_(arguments.stage == Stage::kValidation),
      measures_(column_of<std::vector<Measure>>(arguments.measures, measure_named)),
      samples_(samples) {}

void TrialRecorder::add(int row, const Estimate& estimate, Shares truth, int size) {
  const auto [low, high] =
      estimate.distribution ? estimate.distribution->interval(kUsualLevel) : Interval{};
  if (!estimate.shares.allFinite() || !low.allFinite() || !high.allFinite())
    throw std::runtime_error("an estimate is not finite");
  if (estimate.stop != Termination::kConverged) ++found.unconverged;
  if (row == 0) {
    found.values.resize(samples_, validating_ ? count_of(measures_) + (low.size() > 0 ? 3 : 0)
                                              : estimate.shares.size() + 2 * low.size());
  }
  auto values = found.values.row(row);
  if (!validating_) {
    values.transpose() << estimate.shares, low, high;
    return;
  }
  measure_errors(measures_, truth, span_of(estimate.shares), size, span_of(values));
  if (low.size() == 0) return;
  const IntervalScore score = score_intervals(truth, span_of(low), span_of(high));
  values.tail(3) << score.coverage, score.width, score.miss;
}

}  // namespace ordq
