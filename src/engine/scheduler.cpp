#include "engine/scheduler.hpp"

namespace ordq {

Scheduler::Scheduler(TaskGraph& graph, Runner& runner)
    : graph_(graph),
      runner_(runner),
      backlog_(graph.costs(), runner.threads_per_rank()),
      log_(graph.store()) {
  const std::vector<int> threads = runner.threads_per_rank();
  forgotten_.resize(threads.size());
  for (int rank = 0; rank < count_of(threads); ++rank)
    idle_.insert(idle_.end(), threads[rank], rank);
}

Bundle Scheduler::bundle_for(int rank, const std::vector<TaskPtr>& tasks) {
  Bundle bundle{.id = next_id_++,
                .operation = tasks.front()->array->operation,
                .forgotten = std::exchange(forgotten_[rank], {})};
  for (const TaskPtr& input : tasks.front()->inputs) {
    const bool keeps = input->array->retention != Retention::kNever;
    const bool lacks = !keeps || holders_[input->key].insert(rank).second;
    bundle.inputs.push_back(
        {.key = input->key, .data = lacks ? graph_.input(*input) : Artifact(), .keeps = keeps});
  }
  for (const TaskPtr& task : tasks) {
    bundle.calls.push_back({.key = task->key,
                            .arguments = task->array->arguments,
                            .index = task->index,
                            .keeps = task->array->retention != Retention::kSaved});
  }
  return bundle;
}

void Scheduler::dispatch() {
  backlog_.add(graph_.take_ready());
  for (; !idle_.empty() && !backlog_.empty(); idle_.pop_back()) {
    const int rank = idle_.back();
    Backlog::Assignment assignment = backlog_.take(rank);
    Bundle bundle = bundle_for(rank, assignment.tasks);
    running_.emplace(bundle.id, Running{.rank = rank, .assignment = std::move(assignment)});
    runner_.start(rank, std::move(bundle));
  }
}

void Scheduler::collect() {
  const std::optional<BundleReport> report = runner_.wait();
  if (!report) return;
  const auto [rank, assignment] = std::move(running_.extract(report->bundle).mapped());
  for (int i = 0; const Outcome& outcome : report->outcomes) {
    const Task& task = *assignment.tasks[i++];
    if (task.array->retention != Retention::kSaved && !outcome.failure)
      holders_[task.key].insert(rank);
    busy_seconds_ += outcome.seconds;
  }
  graph_.finish(assignment.tasks, report->outcomes,
                {log_.next(rank, assignment.tasks, report->outcomes)});
  for (const Key& key : graph_.take_dropped()) {
    for (const int holder : holders_[key]) forgotten_[holder].push_back(key);
    holders_.erase(key);
  }
  backlog_.finish(rank, assignment);
  idle_.push_back(rank);
}

}  // namespace ordq
