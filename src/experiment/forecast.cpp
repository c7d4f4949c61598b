#include "experiment/forecast.hpp"

namespace ordq {

Forecast::Forecast(const Study& study) : study_(study), by_trial_(study.grid.trials.size()) {
  for (const Repeat& repeat : study.repeats) {
    Reals& guesses = fit_guesses_.emplace_back();
    for (const Fit& fit : repeat.fits) {
      guesses.push_back(fit_cost(fit.spec, *repeat.training, study.outline.numbers_per_item()));
      by_classifier_[fit.spec.classifier.kind] = {};
    }
  }
  for (const Row& row : study.grid.rows) by_method_[row.method] = {};
}

double Forecast::fit_seconds(int repeat, int fit) const {
  const ClassifierKind* kind = study_.repeats[repeat].fits[fit].spec.classifier.kind;
  return fit_guesses_[repeat][fit] * by_classifier_.at(kind).factor();
}

double Forecast::guess_block(int trial) const {
  return study_.repeats.front().validation.blocks().front().count *
         study_.grid.trials[trial].method->cost * (0.1 + study_.job.samples.size / 1000.0);
}

double Forecast::block_seconds(int trial) const {
  const Correction& own = by_trial_[trial];
  return guess_block(trial) *
         (own.guessed > 0 ? own : by_method_.at(study_.grid.trials[trial].method)).factor();
}

void Forecast::observe(const Task& task, const Outcome& outcome) {
  if (task.is_fit()) {
    const ClassifierKind* kind = study_.repeats[task.repeat].fits[task.fit].spec.classifier.kind;
    by_classifier_[kind].add(outcome.entry_seconds.front(), fit_guesses_[task.repeat][task.fit]);
  }
  for (std::size_t i = 0; i < task.units.size(); ++i) {
    const int trial = task.units[i].trial;
    by_trial_[trial].add(outcome.entry_seconds[i], guess_block(trial));
    by_method_[study_.grid.trials[trial].method].add(outcome.entry_seconds[i], guess_block(trial));
  }
}

Forecast::Workload Forecast::workload(const Plan& plan) const {
  Workload load;
  const auto add = [&](double seconds, int pieces, int pieces_left) {
    load.total += seconds * pieces;
    load.left += seconds * pieces_left;
  };
  const Grid& grid = study_.grid;
  const int winners = count_of(study_.job.samples.protocols) * count_of(study_.job.selection);
  for (int r = 0; r < count_of(study_.repeats); ++r) {
    const Repeat& repeat = study_.repeats[r];
    for (int fit = 0; fit < count_of(repeat.fits); ++fit)
      add(fit_seconds(r, fit), 1, plan.fitted(r, fit) ? 0 : 1);
    for (int trial = 0; trial < count_of(grid.trials); ++trial) {
      const TrialState& state = plan.trial(r, trial);
      add(block_seconds(trial), count_of(repeat.validation.blocks()), state.validation.blocks_left);
      if (state.test.opened)
        add(block_seconds(trial), count_of(repeat.test.blocks()), state.test.blocks_left);
    }
    for (int row = 0; row < count_of(grid.rows); ++row) {
      if (plan.validated(r, row)) continue;
      const Items& trials = grid.rows[row].trials;
      const int blocks = std::min(winners, count_of(trials)) * count_of(repeat.test.blocks());
      add(block_seconds(trials.front()), blocks, blocks);
    }
  }
  return load;
}

}  // namespace ordq
