#include "engine/backlog.hpp"

#include <algorithm>

namespace ordq {
namespace {

Key queue_of(const Task& task) {
  if (const Task* source = task.streamed_input()) return source->key.with("streamed");
  if (!task.array->batch) return task.key;
  Key name = task.array->batch->with(task.array->operation->name);
  for (const TaskPtr& input : task.inputs) name = name.with(input->key);
  return name;
}

}  // namespace

Backlog::Backlog(const CostModel& costs, const std::vector<int>& threads_per_rank)
    : costs_(costs),
      threads_(std::reduce(threads_per_rank.begin(), threads_per_rank.end())),
      ranks_(threads_per_rank.size()) {}

void Backlog::rerank(const Key& name) {
  Queue& queue = queues_.at(name);
  if (queue.priority) ranking_.erase(*queue.priority);
  queue.priority.reset();
  if (queue.tasks.empty()) {
    if (queue.running == 0) queues_.erase(name);
    return;
  }
  Priority priority{.started = queue.started,
                    .minus_seconds = -queue.seconds / (1 + queue.running),
                    .arrival = queue.arrival,
                    .queue = name};
  if (const TaskArray& array = *queue.tasks.front().task->array; !queue.started) {
    priority.group = array.group;
    priority.minus_urgency = -array.urgency;
    // Results that stay in memory are made in the order of their use, and the others longest first.
    if (array.retention != Retention::kSaved) priority.minus_seconds = 0;
  }
  ranking_.insert(queue.priority.emplace(priority));
}

void Backlog::add(const std::vector<TaskPtr>& tasks) {
  std::set<Key> grown;
  for (const TaskPtr& task : tasks) {
    const Key name = queue_of(*task);
    Queue& queue = queues_[name];
    if (queue.tasks.empty()) queue.arrival = arrivals_++;
    queue.tasks.push_back({.task = task, .seconds = costs_.seconds(*task->array)});
    queue.seconds += queue.tasks.back().seconds;
    queue.sorted = false;
    grown.insert(name);
  }
  for (const Key& name : grown) rerank(name);
}

Key Backlog::choose_queue(RankState& rank) const {
  std::erase_if(rank.served, [&](const Key& name) {
    const auto found = queues_.find(name);
    return found == queues_.end() || found->second.tasks.empty();
  });
  if (!rank.served.empty()) return rank.served.back();
  const auto own = ranking_.lower_bound({.group = rank.group});
  const bool has_own = own != ranking_.end() && !own->started && own->group == rank.group;
  return (has_own ? own : ranking_.begin())->queue;
}

Backlog::Assignment Backlog::take(int rank) {
  Assignment assignment{.queue = choose_queue(ranks_[rank])};
  Queue& queue = queues_.at(assignment.queue);
  if (!std::exchange(queue.sorted, true))  // Tasks with one index can share the most work.
    std::ranges::stable_sort(queue.tasks, {}, [](const Waiting& own) { return own.task->index; });
  const double target = std::clamp(costs_.pending_seconds() / (kBundlesPerThread * threads_),
                                   kShortestBundle, kLongestBundle);
  for (double seconds = 0; !queue.tasks.empty() && seconds < target; queue.tasks.pop_front()) {
    assignment.tasks.push_back(std::move(queue.tasks.front().task));
    seconds += costs_.seconds(*assignment.tasks.back()->array);
    // The tasks of a streamed source differ in their other inputs, so each is a bundle.
    if (assignment.tasks.back()->streamed_input() != nullptr) seconds = target;
    queue.seconds -= queue.tasks.front().seconds;
  }
  ranks_[rank].group = assignment.tasks.front()->array->group;
  queue.started = true;
  ++queue.running;
  rerank(assignment.queue);
  return assignment;
}

void Backlog::finish(int rank, const Assignment& assignment) {
  --queues_.at(assignment.queue).running;
  rerank(assignment.queue);
  // Not before now: while the setup runs, a second thread would only wait for it.
  std::vector<Key>& served = ranks_[rank].served;
  if (std::ranges::count(served, assignment.queue) == 0) served.push_back(assignment.queue);
}

}  // namespace ordq
