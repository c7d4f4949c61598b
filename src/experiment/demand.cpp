#include "experiment/demand.hpp"

#include <algorithm>
#include <cmath>

#include "classify/fitting.hpp"
#include "experiment/backlog.hpp"
#include "experiment/executor.hpp"

namespace ordq {

Demand estimate_demand(const Study& study, const Plan& plan, Index columns, int threads) {
  constexpr double kProgramBytes = 60e6;  // With its libraries, and what the allocator holds back.
  constexpr double kNumber = sizeof(double);
  const Job& job = study.job;
  const Repeat& first = study.repeats.front();
  const double classes = study.classes();
  const double rows = count_of(study.outline.labels);
  const double training = count_of(first.pools.train);
  const double pool = count_of(first.pools.test);
  const double tested = first.test.count();
  const double all_samples = first.validation.count() + tested;
  const auto width = static_cast<double>(study.outline.numbers_per_item());
  const double winners =
      1.0 * count_of(study.grid.rows) * count_of(job.samples.protocols) * count_of(job.selection);

  Demand demand;
  const Forecast forecast(study);
  double fitting_seconds = 0;
  for (int repeat = 0; repeat < job.repeats; ++repeat) {
    for (int fit = 0; fit < count_of(study.repeats[repeat].fits); ++fit) {
      if (plan.fitted(repeat, fit)) continue;
      ++demand.tasks;
      fitting_seconds += forecast.fit_seconds(repeat, fit);
    }
  }
  const Forecast::Workload load = forecast.workload(plan);
  const double evaluating_seconds = std::max(0.0, load.left - fitting_seconds);
  if (!plan.done()) {  // Each model that is loaded leaves a task that is not full.
    const double loads =
        job.repeats * (count_of(study.grid.models) + winners) * load.left / load.total;
    demand.tasks += std::llround(std::ceil(evaluating_seconds / Backlog::kLongestTask + loads));
  }

  const double raw =
      rows *
      (static_cast<double>(columns) + 0.5 * static_cast<double>(study.outline.sparse_entries)) *
      kNumber;
  const double encoded =
      std::min(job.repeats, Executor::kRepeatsKept) * (rows * kNumber + training * 4) * width;
  const double samples =
      std::min<double>(Executor::kSampleItemsKept, job.repeats * all_samples * job.samples.size) *
      4;
  const double fitting = training * (width + 2 * classes) * kNumber;
  int members = 0;  // Each has its own posteriors and rows.
  for (const ModelSpec& model : study.grid.models) {
    if (model.is_ensemble() && !averages_posteriors(model.classifier))
      members = std::max(members, ensemble_folds(model.classifier));
  }
  const double evaluating = ((4 + 3 * members) * pool + training) * classes * kNumber;
  const double steady = raw + encoded + samples + threads * std::max(fitting, evaluating);
  const double result =
      job.repeats * winners * tested * (classes + count_of(study.measures)) * kNumber;
  demand.worker_bytes = kProgramBytes + std::max(2 * raw, steady);
  demand.leader_bytes = kProgramBytes + std::max({3 * raw, steady, raw + 2.5 * result});
  if (job.samples.in_files()) demand.spool_bytes = all_samples * job.samples.size * width * kNumber;
  return demand;
}

}  // namespace ordq
