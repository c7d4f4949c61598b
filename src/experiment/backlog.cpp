#include "experiment/backlog.hpp"

#include <algorithm>

namespace ordq {

Backlog::Backlog(const Study& study, const Forecast& forecast,
                 const std::vector<int>& threads_per_rank)
    : study_(study),
      forecast_(forecast),
      threads_(std::reduce(threads_per_rank.begin(), threads_per_rank.end())),
      slots_(threads_per_rank.size()) {}

Backlog::Priority Backlog::priority(const BatchName& name) const {
  const Batch& batch = batches_.at(name);
  return {std::get<0>(name), -batch.seconds / (1 + batch.running), name};
}

template <class Change>
void Backlog::update(const BatchName& name, const Change& change) {
  Batch& batch = batches_[name];
  ranking_.erase(priority(name));
  waiting_seconds_ -= batch.seconds;
  change(batch);
  waiting_seconds_ += batch.seconds;
  if (!batch.units.empty()) ranking_.insert(priority(name));
}

void Backlog::add(const ReadyWork& work) {
  for (const auto [repeat, fit] : work.fits)
    fits_.emplace(repeat, -forecast_.fit_seconds(repeat, fit), fit);
  std::set<BatchName> grown;
  for (const ReadyWork::Evaluation& evaluation : work.evaluations) {
    const BatchName name{evaluation.repeat, study_.grid.trials[evaluation.trial].model,
                         evaluation.stage};
    const double seconds = forecast_.block_seconds(evaluation.trial);
    grown.insert(name);
    update(name, [&](Batch& batch) {
      for (const int block : evaluation.blocks) {
        batch.units.push_back(
            {.unit = {.trial = evaluation.trial, .block = block}, .seconds = seconds});
      }
      batch.seconds += seconds * count_of(evaluation.blocks);
    });
  }
  for (const BatchName& name : grown) {  // Trials on the same block share its gathered samples.
    std::ranges::stable_sort(batches_[name].units, {},
                             [](const Waiting& waiting) { return waiting.unit.block; });
  }
}

Backlog::BatchName Backlog::choose_batch(int rank) const {
  std::optional<Priority> best;
  for (const Slot& slot : slots_[rank]) {
    // A model that is still loading would only make a second thread wait.
    if (!slot.loaded || batches_.at(slot.batch).units.empty()) continue;
    if (!best || priority(slot.batch) < *best) best = priority(slot.batch);
  }
  return std::get<BatchName>(best.value_or(*ranking_.begin()));
}

std::vector<Unit> Backlog::bundle(Batch& batch) {
  const double target =
      std::clamp(waiting_seconds_ / (kTasksPerThread * threads_), kShortestTask, kLongestTask);
  std::vector<Unit> units;
  // A block of files travels and is scored for each task anew, so a task takes all its units.
  const auto has_room = [&](double seconds) {
    if (!study_.job.samples.in_files()) return seconds < target;
    return units.empty() || units.back().block == batch.units.front().unit.block;
  };
  for (double seconds = 0; !batch.units.empty() && has_room(seconds); batch.units.pop_front()) {
    units.push_back(batch.units.front().unit);
    seconds += forecast_.block_seconds(units.back().trial);
    batch.seconds -= batch.units.front().seconds;
  }
  return units;
}

Backlog::Assignment Backlog::take(int rank) {
  if (!fits_.empty()) {
    const auto [repeat, seconds, fit] = fits_.extract(fits_.begin()).value();
    return {.task = {.repeat = repeat, .fit = fit}};
  }
  const BatchName name = choose_batch(rank);
  const auto [repeat, model, stage] = name;
  Assignment assignment{.task = {.repeat = repeat, .model = model, .stage = stage}};

  std::vector<Slot>& slots = slots_[rank];
  auto slot = std::ranges::find(slots, name, &Slot::batch);
  if (slot == slots.end()) {
    assignment.needs_model = true;
    slot = std::ranges::find_if(
        slots, [&](const Slot& held) { return batches_.at(held.batch).units.empty(); });
    if (slot == slots.end()) slot = slots.emplace(slots.end());
    *slot = {.batch = name};
  }
  assignment.task.slot = static_cast<int>(slot - slots.begin());
  update(name, [&](Batch& batch) {
    assignment.task.units = bundle(batch);
    ++batch.running;
  });
  return assignment;
}

void Backlog::finish(int rank, const Task& task) {
  if (task.is_fit()) return;
  const BatchName name{task.repeat, task.model, task.stage};
  update(name, [](Batch& batch) { --batch.running; });
  Slot& slot = slots_[rank][task.slot];
  if (slot.batch == name) slot.loaded = true;
}

}  // namespace ordq
