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
    : known_classes_(arguments.known_classes),
      validating_(arguments.stage == Stage::kValidation),
      measures_(column_of<std::vector<Measure>>(arguments.measures, measure_named)),
      samples_(samples) {}

Vector TrialRecorder::for_all_classes(Vector values) const {
  if (known_classes_.empty() || values.size() == 0) return values;
  return vector_of(
      column_of<Reals>(known_classes_, [&](int known) { return known < 0 ? 0 : values[known]; }));
}

void TrialRecorder::add(int row, const Estimate& estimate, Shares truth, int size) {
  Interval ends = estimate.distribution ? estimate.distribution->interval(kUsualLevel) : Interval{};
  const Vector shares = for_all_classes(estimate.shares);
  const Vector low = for_all_classes(std::move(ends.low));
  const Vector high = for_all_classes(std::move(ends.high));
  if (!shares.allFinite() || !low.allFinite() || !high.allFinite())
    throw std::runtime_error("an estimate is not finite");
  if (estimate.stop != Termination::kConverged) ++found.unconverged;
  if (row == 0) {
    found.values.resize(samples_, validating_ ? count_of(measures_) + (low.size() > 0 ? 3 : 0)
                                              : shares.size() + 2 * low.size());
  }
  auto values = found.values.row(row);
  if (!validating_) {
    values.transpose() << shares, low, high;
    return;
  }
  measure_errors(measures_, truth, span_of(shares), size, span_of(values));
  if (low.size() == 0) return;
  const IntervalScore score = score_intervals(truth, span_of(low), span_of(high));
  values.tail(3) << score.coverage, score.width, score.miss;
}

TrialValues recorded(const EvaluationArguments& arguments, std::span<const Estimate> estimates,
                     const SampleSet& samples, int block) {
  const Matrix truths = samples.shares(block);
  TrialRecorder recorder(arguments, count_of(estimates));
  for (int row = 0; const int size : samples.sizes(block)) {
    const auto truth = truths.row(row);
    recorder.add(row, estimates[row], span_of(truth), size);
    ++row;
  }
  return std::move(recorder.found);
}

}  // namespace ordq
