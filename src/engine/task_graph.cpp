#include "engine/task_graph.hpp"

#include <fmt/format.h>

namespace ordq {
namespace {

bool is_saved(const Task& task) { return task.array->retention == Retention::kSaved; }

Entry failure_entry(const Key& key, std::string cause) {
  return {.key = key, .failed = true, .payload = Artifact::of_bytes(std::move(cause))};
}

}  // namespace

bool TaskGraph::has_ended(const Key& key) const {
  const ResultStore::State state = store_.state(key);
  return state == ResultStore::State::kDone || failures_.contains(key) ||
         (state == ResultStore::State::kFailed && old_failures_ == OldFailures::kKeep);
}

std::optional<std::string> TaskGraph::failure_of(const Key& key) const {
  if (const auto found = failures_.find(key); found != failures_.end()) return found->second;
  if (store_.state(key) != ResultStore::State::kFailed) return std::nullopt;
  return *store_.payload(key).bytes();
}

void TaskGraph::request(std::span<const TaskPtr> tasks, Continuation then) {
  const auto request = std::make_shared<Request>(
      Request{.keys = column_of<std::vector<Key>>(tasks, &Task::key), .then = std::move(then)});
  for (const TaskPtr& task : tasks) {
    if (!is_saved(*task)) throw std::logic_error("only a saved task can be asked for");
    note_needed(*task);
    if (has_ended(task->key)) continue;
    add(task).requests.push_back(request);
    ++request->pending;
  }
  if (request->pending == 0) conclude(*request);
  settle_all();
}

void TaskGraph::note_needed(const Task& task) {
  needed_.push_back(task.key);
  for (const TaskPtr& input : task.inputs) {
    if (needed_inputs_.insert(input->key).second) note_needed(*input);
  }
}

void TaskGraph::conclude(const Request& request) const {
  std::optional<std::string> failure;
  for (auto key = request.keys.begin(); key != request.keys.end() && !failure; ++key)
    failure = failure_of(*key);
  if (request.then) request.then(failure);
}

TaskGraph::Node& TaskGraph::add(const TaskPtr& task) {
  const auto [entry, is_new] = nodes_.try_emplace(task->key, Node{.task = task});
  Node& node = entry->second;
  if (!is_new) return node;
  const TaskArray& array = *task->array;
  if (array.retention == Retention::kUntilGroupEnds) groups_[array.group].kept.push_back(task->key);
  node.ended = array.source || has_ended(task->key);
  if (node.ended) return node;
  ++pending_;
  ++groups_[array.group].pending;
  costs_.add_pending(array);
  for (const TaskPtr& own : task->inputs) {
    Node& input = add(own);
    ++input.users;
    if (input.ended) continue;
    input.dependents.push_back(&node);
    ++node.pending_inputs;
  }
  if (node.pending_inputs == 0) inputs_ended(node);
  return node;
}

void TaskGraph::inputs_ended(Node& node) {
  const Task& task = *node.task;
  for (const TaskPtr& input : task.inputs) {
    std::optional<std::string> cause = failure_of(input->key);
    if (!cause) continue;
    failures_[task.key] = std::move(*cause);
    ending_.push_back(&node);
    return;
  }
  ready_.push_back(node.task);
}

Artifact TaskGraph::input(const Task& task) {
  if (task.array->retention == Retention::kStreamed) return task.array->source();
  Artifact& result = nodes_.at(task.key).result;
  if (result.empty()) result = task.array->source ? task.array->source() : store_.payload(task.key);
  return result;
}

void TaskGraph::finish(std::span<const TaskPtr> tasks, std::span<const Outcome> outcomes,
                       std::vector<Entry> log) {
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Task& task = *tasks[i];
    const Outcome& outcome = outcomes[i];
    Node& node = nodes_.at(task.key);
    costs_.observe(*task.array, outcome.seconds - outcome.setup_seconds);
    if (outcome.failure) {
      failures_[task.key] = fmt::format("{} failed: {}", task.array->activity, *outcome.failure);
    } else if (is_saved(task)) {
      entries.push_back({.key = task.key, .payload = outcome.result});
    } else {
      node.result = outcome.result;
    }
    ending_.push_back(&node);
  }
  std::ranges::move(log, std::back_inserter(entries));
  store_.append(entries);
  settle_all();
}

void TaskGraph::settle_all() {
  if (std::exchange(settling_, true)) return;  // A continuation has asked for more.
  for (; !ending_.empty(); ending_.pop_front()) settle(*ending_.front());
  settling_ = false;
}

void TaskGraph::settle(Node& node) {
  const TaskPtr task = node.task;
  if (const auto failed = failures_.find(task->key);
      failed != failures_.end() && is_saved(*task) && old_failures_ == OldFailures::kRetry)
    store_.append({failure_entry(task->key, failed->second)});
  node.ended = true;
  for (Node* dependent : std::exchange(node.dependents, {})) {
    if (--dependent->pending_inputs == 0) inputs_ended(*dependent);
  }
  // Before anything is dropped, as a continuation may ask for tasks with the same inputs.
  for (const std::shared_ptr<Request>& request : std::exchange(node.requests, {})) {
    if (--request->pending == 0) conclude(*request);
  }
  --pending_;
  costs_.remove_pending(*task->array);
  Group& group = groups_.at(task->array->group);
  --group.pending;
  for (const TaskPtr& input : task->inputs) {
    --nodes_.at(input->key).users;
    drop_if_unused(input->key);
  }
  drop_if_unused(task->key);
  if (group.pending > 0) return;
  for (const Key& key : std::exchange(group.kept, {})) drop_if_unused(key);
}

void TaskGraph::drop_if_unused(const Key& key) {
  const auto found = nodes_.find(key);
  if (found == nodes_.end() || !found->second.ended || found->second.users > 0) return;
  const TaskArray& array = *found->second.task->array;
  if (array.retention == Retention::kUntilGroupEnds && groups_[array.group].pending > 0) return;
  if (!found->second.result.empty()) dropped_.push_back(key);
  nodes_.erase(found);
}

}  // namespace ordq
