#include "workflow/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "classify/fitting.hpp"
#include "engine/backlog.hpp"
#include "worker/child_process.hpp"

namespace ordq {
namespace {

void count_row(const Plan& plan, int repeat, int row, Progress& progress) {
  const Study& study = plan.study();
  Progress::RowProgress& own = progress.rows[row];
  own.name = study.grid.rows[row].name;
  if (study.grid.rows[row].trials.empty()) return;  // It does not suit the data set.
  for (const int trial : study.grid.rows[row].trials) {
    own.validated.add(plan.trial(repeat, trial).stages.validation == StageState::kEnded);
    if (plan.trial(repeat, trial).failure) ++own.failed;
  }
  for (int protocol = 0; protocol < count_of(study.job.samples.protocols); ++protocol) {
    for (int selection = 0; selection < count_of(study.job.selection); ++selection) {
      bool tested = plan.validated(repeat, row);
      if (const int winner = tested ? plan.winner(repeat, row, protocol, selection) : -1;
          winner >= 0) {
        tested = plan.trial(repeat, winner).stages.test == StageState::kEnded;
      }
      own.tested.add(tested);
      progress.tested.add(tested);
    }
  }
}

void count_repeat(const Plan& plan, int repeat, Progress& progress) {
  const Study& study = plan.study();
  for (const TaskPtr& block : plan.embeddings(repeat))
    progress.embedded.add(plan.graph().has_ended(block->key));
  for (const Key& fit : plan.single_fits(repeat)) progress.fits.add(plan.graph().has_ended(fit));
  for (int trial = 0; trial < count_of(study.grid.trials); ++trial) {
    const TrialState& state = plan.trial(repeat, trial);
    progress.validated.add(state.stages.validation == StageState::kEnded);
    if (!state.failure) continue;
    progress.failures.push_back(fmt::format(
        "{}{}{}: {}", study.job.one_of_several ? study.job.name + ": " : "",
        study.grid.trials[trial].text(),
        study.repeats.size() > 1 ? fmt::format(", repeat {}", repeat) : "", *state.failure));
  }
  progress.rows.resize(study.grid.rows.size());
  for (int row = 0; row < count_of(study.grid.rows); ++row) count_row(plan, repeat, row, progress);
}

constexpr double kNumber = sizeof(double);

/// In bytes.
struct StudyMemory {
  double rows;     ///< As they were read.
  double working;  ///< On a rank that works on the study.
  double result;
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
  double fit_bytes = 0;
  int members = 0;  // Each has its own posteriors and rows.
  for (const auto& [model, resampled] : study.grid.models) {
    if (model.is_ensemble() && !averages_posteriors(model.classifier))
      members = std::max(members, ensemble_folds(model.classifier));
    const auto& [kind, params] = model.classifier;
    if (kind == nullptr || !kind->working_bytes) continue;
    const int held_together = model.validation ? std::max(model.validation->folds, 1) : 1;
    fit_bytes = std::max(fit_bytes, held_together * kind->working_bytes(training, params));
  }
  const double fitting = training * (width + 2 * classes) * kNumber + fit_bytes;
  const double evaluating = ((4 + 3 * members) * pool + training) * classes * kNumber;
  const double files = job.samples.in_files()
                           ? first.validation.block_size() * width * study.sample_size() * kNumber
                           : 0;
  return {
      .rows = rows * kNumber *
              (static_cast<double>(inputs.data->rows.values.cols()) +
               0.5 * static_cast<double>(study.info.sparse_entries)),
      .working = encoded + samples + threads * std::max({fitting, evaluating, 2 * files}),
      .result = job.repeats * winners * tested * (classes + count_of(study.measures)) * kNumber};
}

/// A fit is at most a bundle, and each trial that is left leaves about one that is not full.
std::int64_t bundles_left(const Plans& plans) {
  const Progress progress = progress_of(plans);
  return progress.fits.left() + progress.validated.left() + progress.tested.left() +
         std::llround(seconds_left(plans) / Backlog::kLongestBundle);
}

}  // namespace

std::string_view Progress::phase() const {
  if (!embedded.complete()) return "embedding";
  if (!fits.complete()) return "fitting";
  return validated.complete() ? "testing" : "validating";
}

Progress progress_of(const Plans& plans) {
  Progress progress;
  for (const Plan& plan : plans) {
    for (int repeat = 0; repeat < plan.study().job.repeats; ++repeat)
      count_repeat(plan, repeat, progress);
  }
  return progress;
}

bool has_finished(const Plan& plan, int repeat, int row) {
  Progress progress;
  progress.rows.resize(plan.study().grid.rows.size());
  count_row(plan, repeat, row, progress);
  return progress.tested.complete();
}

double seconds_left(const Plans& plans) {
  double seconds = plans.front().graph().costs().pending_seconds();
  for (const Plan& plan : plans) seconds += plan.unasked_seconds();
  return seconds;
}

bool calls_python(const Study& study) {
  return !study.job.data.encoder.empty() || !study.job.measures.empty() ||
         std::ranges::any_of(study.grid.trials, [](const Trial& trial) {
           const ClassifierKind* classifier = trial.recipe.classifier.kind;
           return trial.is_plugin() || (classifier != nullptr && !classifier->plugin.empty());
         });
}

ResourceEstimate estimate_resources(std::span<const StudyInputs> studies, const Plans& plans,
                                    int threads) {
  constexpr double kProgramBytes = 60e6;  // With its libraries, and what the allocator holds back.
  ResourceEstimate resources{.tasks = bundles_left(plans)};
  double all_rows = 0;
  double results = 0;
  double beyond_rows = 0;
  for (const StudyInputs& study : studies) {
    const auto [rows, working, result] = memory_of(study, threads);
    all_rows += rows;
    results += result;
    beyond_rows = std::max({beyond_rows, 2 * rows, working});
    resources.worker_bytes =
        std::max(resources.worker_bytes, kProgramBytes + rows + std::max(rows, working));
    if (calls_python(*study.study)) resources.python_bytes = ChildProcess::most_private_bytes();
  }
  resources.leader_bytes = kProgramBytes + all_rows + std::max(beyond_rows, 2.5 * results);
  resources.leader_bytes += threads * resources.python_bytes;
  resources.worker_bytes += threads * resources.python_bytes;
  return resources;
}

}  // namespace ordq
