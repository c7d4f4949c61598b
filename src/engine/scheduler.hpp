#pragma once

#include "engine/backlog.hpp"
#include "engine/bundle.hpp"
#include "engine/task_graph.hpp"
#include "engine/task_log.hpp"

namespace ordq {

/// Hands a graph's ready tasks to idle threads, with those inputs that their ranks lack.
class Scheduler {
 public:
  /// Is told of each task that has run.
  using Observer = std::function<void(const Task& task, const Outcome& outcome)>;
  Scheduler(TaskGraph& graph, Runner& runner, Observer observer = {});

  /// Gives a bundle to each idle thread, as long as there is ready work.
  void dispatch();
  /// Waits briefly for one report, and commits it.
  void collect();

  [[nodiscard]] bool has_running_tasks() const { return !running_.empty(); }
  [[nodiscard]] int finished_bundles() const { return next_id_ - count_of(running_); }
  /// The summed time of the finished tasks.
  [[nodiscard]] double busy_seconds() const { return busy_seconds_; }

 private:
  struct Running {
    int rank;
    Backlog::Assignment assignment;
  };

  Artifact data_for(int rank, const Task& input);
  void start(int rank, Backlog::Assignment assignment);
  /// Has all ranks drop an artifact.
  void forget(const Key& key);

  TaskGraph& graph_;
  Runner& runner_;
  Observer observer_;
  Backlog backlog_;
  TaskLog log_;
  std::vector<int> idle_;  ///< A rank for each idle thread; the last to fall idle is served first.
  std::unordered_map<int, Running> running_;
  std::unordered_map<Key, std::set<int>> holders_;  ///< The ranks that hold each artifact.
  std::vector<std::vector<Key>> forgotten_;         ///< What each rank has yet to be told to drop.
  std::set<int> without_files_;  ///< The ranks that have found a source unreachable.
  int next_id_ = 0;
  double busy_seconds_ = 0;
};

}  // namespace ordq
