#include "experiment/tally.hpp"

#include <fmt/format.h>

namespace ordq {
namespace {

void count_row(const Study& study, const Plan& plan, int repeat, int row, Tally& tally) {
  Tally::RowTally& own = tally.rows[row];
  for (const int trial : study.grid.rows[row].trials) {
    own.validated.add(plan.trial(repeat, trial).validation.finished());
    if (plan.trial(repeat, trial).failure) ++own.failed;
  }
  for (int protocol = 0; protocol < count_of(study.job.samples.protocols); ++protocol) {
    for (int selection = 0; selection < count_of(study.job.selection); ++selection) {
      bool tested = plan.validated(repeat, row);
      if (const int winner = tested ? plan.winner(repeat, row, protocol, selection) : -1;
          winner >= 0) {
        tested = plan.trial(repeat, winner).test.finished();
      }
      own.tested.add(tested);
      tally.tested.add(tested);
    }
  }
}

}  // namespace

std::string_view Tally::phase() const {
  if (!fits.complete()) return "fitting";
  return validated.complete() ? "testing" : "validating";
}

Tally tally_of(const Study& study, const Plan& plan) {
  Tally tally{.rows = std::vector<Tally::RowTally>(study.grid.rows.size())};
  for (int repeat = 0; repeat < count_of(study.repeats); ++repeat) {
    for (int fit = 0; fit < count_of(study.repeats[repeat].fits); ++fit)
      tally.fits.add(plan.fitted(repeat, fit));
    for (int trial = 0; trial < count_of(study.grid.trials); ++trial) {
      const TrialState& state = plan.trial(repeat, trial);
      tally.validated.add(state.validation.finished());
      if (!state.failure) continue;
      const std::string where = study.repeats.size() > 1 ? fmt::format(", repeat {}", repeat) : "";
      tally.failures.push_back(
          fmt::format("{}{}: {}", describe(study.grid, trial), where, *state.failure));
    }
    for (int row = 0; row < count_of(study.grid.rows); ++row)
      count_row(study, plan, repeat, row, tally);
  }
  return tally;
}

}  // namespace ordq
