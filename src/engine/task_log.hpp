#pragma once

// The time and the rank of all work. They are kept in the store, so they outlast a stop.

#include "engine/result_store.hpp"
#include "engine/task.hpp"

namespace ordq {

/// The tasks of one bundle that have the same tags.
struct TaskReport {
  int run = 0;  ///< Counts the runs that have worked on the store, from 0.
  int rank = 0;
  int tasks = 0;
  double seconds = 0;
  Names tags{};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & run & rank & tasks & seconds & tags;
  }
};

std::vector<TaskReport> read_task_log(const ResultStore& store);

/// Makes the entries that carry on a store's log.
class TaskLog {
 public:
  explicit TaskLog(const ResultStore& store);
  Entry next(int rank, std::span<const TaskPtr> tasks, std::span<const Outcome> outcomes);

 private:
  int bundles_ = 0;
  int run_ = 0;
};

}  // namespace ordq
