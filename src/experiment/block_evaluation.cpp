#include "experiment/block_evaluation.hpp"

#include <stdexcept>

#include "core/stopwatch.hpp"
#include "measure/intervals.hpp"

namespace ordq {

BlockEvaluation::BlockEvaluation(
    const Study& study, const Task& task, std::span<const Unit> units,
    const std::function<const LoadedModel::Quantifier&(const Trial&)>& prepare)
    : study_(study), validating_(task.stage == Stage::kValidation) {
  const SampleSet& set = study.repeats[task.repeat].samples(task.stage);
  for (const Unit& unit : units) {
    const Trial& trial = study.grid.trials[unit.trial];
    Progress& progress = trials_.emplace_back();
    progress.entry.key = set.outcome_key(trial.key, unit.block);
    progress.entry.attempt([&] {
      progress.quantifier = &prepare(trial);
      progress.shared = &samples_[progress.quantifier->embedding];
      progress.has_intervals = trial.method->gives_intervals;
      progress.values.resize(set.blocks()[unit.block].count,
                             validating_
                                 ? count_of(study.measures) + (progress.has_intervals ? 2 : 0)
                                 : study.classes() * (progress.has_intervals ? 3 : 1));
    });
  }
}

void BlockEvaluation::add_sample(const std::function<const ScoredItems&()>& scored, ItemsView items,
                                 Shares truth) {
  Stopwatch watch;
  for (Progress& progress : trials_) {
    progress.entry.attempt([&] {
      SharedSample& shared = *progress.shared;
      if (shared.row != row_)
        shared.sample.assign(scored().rows(*progress.quantifier->embedding), items);
      shared.row = row_;
      note(progress.quantifier->solver(shared.sample), truth, progress);
    });
    progress.seconds += watch.lap();
  }
  ++row_;
}

void BlockEvaluation::note(const Estimate& estimate, Shares truth, Progress& progress) const {
  if (!estimate.shares.allFinite() || !estimate.low.allFinite() || !estimate.high.allFinite())
    throw std::runtime_error("an estimate is not finite");
  if (!estimate.converged) ++progress.unconverged;
  auto values = progress.values.row(row_);
  if (!validating_) {
    values.transpose() << estimate.shares, estimate.low, estimate.high;
    return;
  }
  study_.measure(truth, span_of(estimate.shares), span_of(values));
  if (!progress.has_intervals) return;
  const IntervalScore score = score_intervals(truth, span_of(estimate.low), span_of(estimate.high));
  values.tail(2) << score.coverage, score.width;
}

void BlockEvaluation::finish(Outcome& outcome) {
  for (Progress& progress : trials_) {
    progress.entry.attempt([&] {
      Record record;
      record.set("values", progress.values);
      record.set("unconverged", progress.unconverged);
      progress.entry.payload = pack(record);
    });
    outcome.entries.push_back(std::move(progress.entry));
    outcome.entry_seconds.push_back(progress.seconds);
  }
}

}  // namespace ordq
