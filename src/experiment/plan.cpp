#include "experiment/plan.hpp"

namespace ordq {

Plan::Plan(const Study& study, const Ledger& ledger, OldFailures old_failures)
    : study_(study),
      ledger_(ledger),
      old_failures_(old_failures),
      trials_of_model_(study.grid.models.size()),
      rows_of_trial_(study.grid.trials.size()) {
  const Grid& grid = study.grid;
  for (int trial = 0; trial < count_of(grid.trials); ++trial) {
    trials_of_model_[grid.trials[trial].model].push_back(trial);
  }
  for (int row = 0; row < count_of(grid.rows); ++row) {
    for (const int trial : grid.rows[row].trials) rows_of_trial_[trial].push_back(row);
  }
  for (int repeat = 0; repeat < count_of(study.repeats); ++repeat) {
    const std::vector<Fit>& fits = study.repeats[repeat].fits;
    add_repeat(study.repeats[repeat]);
    for (int fit = 0; fit < count_of(fits); ++fit) {
      if (is_missing(fits[fit].key)) {
        ready_.fits.push_back({.repeat = repeat, .fit = fit});
        ++pieces_left_;
      } else {
        settle_fit(repeat, fit);
      }
    }
  }
}

bool Plan::is_missing(const Key& key) const {
  const Ledger::State state = ledger_.state(key);
  return state == Ledger::State::kMissing ||
         (state == Ledger::State::kFailed && old_failures_ == OldFailures::kRetry);
}

void Plan::add_repeat(const Repeat& repeat) {
  RepeatState& state = repeats_.emplace_back();
  state.fitted.resize(repeat.fits.size());
  state.models_of_fit.resize(repeat.fits.size());
  for (int model = 0; model < count_of(repeat.fits_of_model); ++model) {
    state.fits_left.push_back(count_of(repeat.fits_of_model[model]));
    for (const int fit : repeat.fits_of_model[model]) state.models_of_fit[fit].push_back(model);
  }
  for (const Row& row : study_.grid.rows) state.trials_left.push_back(count_of(row.trials));
  state.trials.resize(study_.grid.trials.size(),
                      {.validation = {.blocks_left = count_of(repeat.validation.blocks())}});
  for (const Protocol& protocol : study_.job.samples.protocols) {
    state.protocol_samples.push_back(repeat.validation.chosen_by(protocol));
  }
}

void Plan::finish(const Task& task) {
  pieces_left_ -= task.is_fit() ? 1 : count_of(task.units);
  if (task.is_fit()) settle_fit(task.repeat, task.fit);
  for (const Unit& unit : task.units) {
    StageProgress& progress = repeats_[task.repeat].trials[unit.trial].progress(task.stage);
    if (--progress.blocks_left == 0) settle(task.repeat, unit.trial, task.stage);
  }
}

void Plan::settle_fit(int repeat, int fit) {
  RepeatState& state = repeats_[repeat];
  const Repeat& split = study_.repeats[repeat];
  state.fitted[fit] = true;
  for (const int model : state.models_of_fit[fit]) {
    if (--state.fits_left[model] > 0) continue;
    const Items& fits = split.fits_of_model[model];
    const auto failed = std::ranges::find(fits, Ledger::State::kFailed, [&](int part) {
      return ledger_.state(split.fits[part].key);
    });
    for (const int trial : trials_of_model_[model]) {
      if (failed == fits.end()) {
        open(repeat, trial, Stage::kValidation);
        continue;
      }
      state.trials[trial].validation = {.opened = true};
      state.trials[trial].failure = "fitting failed: " + ledger_.payload(split.fits[*failed].key);
      conclude_validation(repeat, trial);
    }
  }
}

void Plan::open(int repeat, int trial, Stage stage) {
  const SampleSet& samples = study_.repeats[repeat].samples(stage);
  Items blocks = all_items(count_of(samples.blocks()));
  std::erase_if(blocks, [&](int block) {
    return !is_missing(samples.outcome_key(study_.grid.trials[trial].key, block));
  });
  TrialState& state = repeats_[repeat].trials[trial];
  state.progress(stage) = {.opened = true, .blocks_left = count_of(blocks)};
  pieces_left_ += count_of(blocks);
  if (blocks.empty()) {
    settle(repeat, trial, stage);
  } else {
    ready_.evaluations.push_back(
        {.repeat = repeat, .trial = trial, .stage = stage, .blocks = std::move(blocks)});
  }
}

void Plan::settle(int repeat, int trial, Stage stage) {
  const SampleSet& samples = study_.repeats[repeat].samples(stage);
  TrialState& state = repeats_[repeat].trials[trial];
  for (int block = 0; block < count_of(samples.blocks()) && !state.failure; ++block) {
    const Key key = samples.outcome_key(study_.grid.trials[trial].key, block);
    if (ledger_.state(key) != Ledger::State::kFailed) continue;
    state.failure = (stage == Stage::kValidation ? "validation failed: " : "testing failed: ") +
                    ledger_.payload(key);
  }
  if (stage == Stage::kValidation) {
    if (!state.failure) summarise_validation(repeat, trial);
    conclude_validation(repeat, trial);
  } else if (state.failure) {  // The next best trial takes its place.
    for (const int row : rows_of_trial_[trial]) test_winners(repeat, row);
  }
}

void Plan::summarise_validation(int repeat, int trial) {
  const TrialValues errors =
      read_values(ledger_, study_.repeats[repeat].validation, study_.grid.trials[trial]);
  TrialState& state = repeats_[repeat].trials[trial];
  state.unconverged = errors.unconverged;
  for (const Items& samples : repeats_[repeat].protocol_samples) {
    const auto summary_of = [&](Index column) {
      const Vector chosen = errors.values(samples, column);
      return summarise(span_of(chosen));
    };
    const int measures = count_of(study_.measures);
    for (int measure = 0; measure < measures; ++measure)
      state.errors.push_back(summary_of(measure));
    std::optional<IntervalScore>& intervals = state.intervals.emplace_back();
    if (study_.grid.trials[trial].method->gives_intervals)
      intervals = {.coverage = summary_of(measures).mean, .width = summary_of(measures + 1).mean};
  }
}

void Plan::conclude_validation(int repeat, int trial) {
  for (const int row : rows_of_trial_[trial]) {
    --repeats_[repeat].trials_left[row];
    test_winners(repeat, row);
  }
}

void Plan::test_winners(int repeat, int row) {
  if (!validated(repeat, row)) return;
  for (int protocol = 0; protocol < count_of(study_.job.samples.protocols); ++protocol) {
    for (int selection = 0; selection < count_of(study_.job.selection); ++selection) {
      const int best = winner(repeat, row, protocol, selection);
      if (best >= 0 && !trial(repeat, best).test.opened) open(repeat, best, Stage::kTest);
    }
  }
}

int Plan::winner(int repeat, int row, int protocol, int selection) const {
  const std::vector<Measure>& measures = study_.measures;
  const auto column =
      protocol * std::ssize(measures) +
      (find_named(measures, study_.job.selection[selection].name) - measures.data());
  const auto standing_of = [&](int candidate) {
    const TrialState& state = trial(repeat, candidate);
    return standing(state.errors[column].mean, state.intervals[protocol]);
  };
  int best = -1;
  for (const int candidate : study_.grid.rows[row].trials) {
    if (trial(repeat, candidate).failure) continue;
    if (best < 0 || standing_of(candidate) < standing_of(best)) best = candidate;
  }
  return best;
}

TrialValues read_values(const Ledger& ledger, const SampleSet& samples, const Trial& trial) {
  TrialValues all;
  for (int block = 0; block < count_of(samples.blocks()); ++block) {
    const Record record = unpack(ledger.payload(samples.outcome_key(trial.key, block)));
    const Matrix values = record.matrix("values");
    all.values.resize(samples.count(), values.cols());
    all.values.middleRows(samples.blocks()[block].first, values.rows()) = values;
    all.unconverged += record.integer("unconverged");
  }
  return all;
}

}  // namespace ordq
