#pragma once

// The time and the rank of each task. They are kept in the ledger, so they outlast a stop.

#include "experiment/task.hpp"

namespace ordq {

struct TaskReport {
  int run = 0;  ///< Counts the runs that have worked on the study, from 0.
  std::string kind{};
  int repeat = 0;
  int rank = 0;
  int pieces = 0;  ///< The fits, or the pairs of a trial and a block.
  double seconds = 0;
};

std::vector<TaskReport> read_task_log(const Ledger& ledger);

/// Makes the entries that carry on a ledger's log.
class TaskLog {
 public:
  explicit TaskLog(const Ledger& ledger);
  Entry next(const Task& task, int rank, double seconds);

 private:
  int count_ = 0;
  int run_ = 0;
};

}  // namespace ordq
