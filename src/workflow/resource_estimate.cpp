#include "workflow/resource_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "classify/fitting.hpp"
#include "engine/backlog.hpp"
#include "workflow/progress.hpp"

namespace ordq {
namespace {

constexpr double kNumber = sizeof(double);

/// In bytes.
struct StudyMemory {
  double rows;     ///< As they were read.
  double working;  ///< On a rank that works on the study.
  double result;
  double spool;
};

StudyMemory memory_of(const StudyInputs& inputs, int threads) {
  const Study& study = *inputs.study;
  const Job& job = study.job;
  const Repeat& first = study.repeats.front();
  const double classes = study.classes();
  const double rows = count_of(study.info.labels);
  const double training = count_of(first.pools.train);
  const double pool = count_of(first.pools.test);
  const double tested = first.test.count();
  const double all_samples = first.validation.count() + tested;
  const auto width = static_cast<double>(study.info.numbers_per_item());
  const double winners =
      1.0 * count_of(study.grid.rows) * count_of(job.samples.protocols) * count_of(job.selection);

  const double encoded = std::min(job.repeats, 2) * (rows * kNumber + training * 4) * width;
  const double samples = std::min<double>(kSampleItemsKept, all_samples * study.sample_size()) * 4;
  const double fitting = training * (width + 2 * classes) * kNumber;
  int members = 0;  // Each has its own posteriors and rows.
  for (const ModelSpec& model : study.grid.models) {
    if (model.is_ensemble() && !averages_posteriors(model.classifier))
      members = std::max(members, ensemble_folds(model.classifier));
  }
  const double evaluating = ((4 + 3 * members) * pool + training) * classes * kNumber;
  return {
      .rows = rows * kNumber *
              (static_cast<double>(inputs.data->rows.values.cols()) +
               0.5 * static_cast<double>(study.info.sparse_entries)),
      .working = encoded + samples + threads * std::max(fitting, evaluating),
      .result = job.repeats * winners * tested * (classes + count_of(study.measures)) * kNumber,
      .spool = job.samples.in_files() ? all_samples * study.sample_size() * width * kNumber : 0};
}

/// Each fit is a bundle, and each trial that is left leaves about one that is not full.
std::int64_t bundles_left(const Plans& plans) {
  const Progress progress = progress_of(plans);
  return progress.fits.left() + progress.validated.left() + progress.tested.left() +
         std::llround(seconds_left(plans) / Backlog::kLongestBundle);
}

}  // namespace

ResourceEstimate estimate_resources(std::span<const StudyInputs> studies, const Plans& plans,
                                    int threads) {
  constexpr double kProgramBytes = 60e6;  // With its libraries, and what the allocator holds back.
  ResourceEstimate resources{.tasks = bundles_left(plans)};
  double all_rows = 0;
  double results = 0;
  double beyond_rows = 0;
  for (const StudyInputs& study : studies) {
    const auto [rows, working, result, spool] = memory_of(study, threads);
    all_rows += rows;
    results += result;
    beyond_rows = std::max({beyond_rows, 2 * rows, working});
    resources.worker_bytes =
        std::max(resources.worker_bytes, kProgramBytes + rows + std::max(rows, working));
    resources.spool_bytes += spool;
  }
  resources.leader_bytes = kProgramBytes + all_rows + std::max(beyond_rows, 2.5 * results);
  return resources;
}

}  // namespace ordq
