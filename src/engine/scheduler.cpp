#include "engine/scheduler.hpp"

namespace ordq {

Scheduler::Scheduler(TaskGraph& graph, Runner& runner, Observer observer)
    : graph_(graph),
      runner_(runner),
      observer_(std::move(observer)),
      backlog_(graph.costs(), runner.threads_per_rank()),
      log_(graph.store()) {
  const std::vector<int> threads = runner.threads_per_rank();
  forgotten_.resize(threads.size());
  for (int rank = 0; rank < count_of(threads); ++rank)
    idle_.insert(idle_.end(), threads[rank], rank);
}

Artifact Scheduler::data_for(int rank, const Task& input) {
  const auto& in_full = input.array->source_in_full;
  return in_full && without_files_.contains(rank) ? in_full() : graph_.input(input);
}

void Scheduler::forget(const Key& key) {
  for (const int holder : holders_[key]) forgotten_[holder].push_back(key);
  holders_.erase(key);
}

void Scheduler::start(int rank, Backlog::Assignment assignment) {
  const std::vector<TaskPtr>& tasks = assignment.tasks;
  Bundle bundle{.id = next_id_++,
                .operation = tasks.front()->array->operation,
                .forgotten = std::exchange(forgotten_[rank], {})};
  for (const TaskPtr& input : tasks.front()->inputs) {
    const bool keeps =
        input->array->retention != Retention::kStreamed || backlog_.has_more(assignment);
    const bool lacks = holders_[input->key].insert(rank).second;
    bundle.inputs.push_back(
        {.key = input->key, .data = lacks ? data_for(rank, *input) : Artifact(), .keeps = keeps});
    if (!keeps) forget(input->key);
  }
  for (const TaskPtr& task : tasks) {
    bundle.calls.push_back({.key = task->key,
                            .arguments = task->array->arguments,
                            .index = task->index,
                            .keeps = task->array->retention != Retention::kSaved});
  }
  running_.emplace(bundle.id, Running{.rank = rank, .assignment = std::move(assignment)});
  runner_.start(rank, std::move(bundle));
}

void Scheduler::dispatch() {
  backlog_.add(graph_.take_ready());
  for (; !idle_.empty() && !backlog_.empty(); idle_.pop_back())
    start(idle_.back(), backlog_.take(idle_.back()));
}

void Scheduler::collect() {
  const std::optional<BundleReport> report = runner_.wait();
  if (!report) return;
  const auto [rank, assignment] = std::move(running_.extract(report->bundle).mapped());
  if (report->outcomes.front().lacks_source) {
    without_files_.insert(rank);
    forget(assignment.tasks.front()->inputs.front()->key);
    return start(rank, assignment);
  }
  for (int i = 0; const Outcome& outcome : report->outcomes) {
    const Task& task = *assignment.tasks[i++];
    if (task.array->retention != Retention::kSaved && !outcome.failure)
      holders_[task.key].insert(rank);
    busy_seconds_ += outcome.seconds;
    if (observer_) observer_(task, outcome);
  }
  graph_.finish(assignment.tasks, report->outcomes,
                {log_.next(rank, assignment.tasks, report->outcomes)});
  for (const Key& key : graph_.take_dropped()) forget(key);
  backlog_.finish(rank, assignment);
  idle_.push_back(rank);
}

}  // namespace ordq
