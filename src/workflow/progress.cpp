#include "workflow/progress.hpp"

#include <fmt/format.h>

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

double seconds_left(const Plans& plans) {
  double seconds = plans.front().graph().costs().pending_seconds();
  for (const Plan& plan : plans) seconds += plan.unasked_seconds();
  return seconds;
}

}  // namespace ordq
