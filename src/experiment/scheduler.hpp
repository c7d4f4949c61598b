#pragma once

#include "experiment/backlog.hpp"
#include "experiment/spool.hpp"
#include "experiment/task_log.hpp"

namespace ordq {

/// Whatever carries out tasks: threads, MPI ranks, or a simulation.
class Runner {
 public:
  virtual ~Runner() = default;
  [[nodiscard]] virtual std::vector<int> threads_per_rank() const = 0;
  /// The rank has an idle thread. A rank gets its tasks in the order of these calls.
  virtual void start(int rank, Task task) = 0;
  /// The outcome of any task; nothing if none comes within about a tenth of a second.
  virtual std::optional<Outcome> wait() = 0;
};

/// Hands the plan's work to idle threads, and writes the outcomes to the ledger.
class Scheduler {
 public:
  /// Samples that are files need their spool.
  Scheduler(const Study& study, Plan& plan, Ledger& ledger, Runner& runner,
            const Spool* spool = nullptr);

  /// Gives a task to each idle thread, as long as there is ready work.
  void dispatch();
  /// Waits briefly for one outcome, and commits it.
  void collect();

  [[nodiscard]] bool has_running_tasks() const { return !running_.empty(); }
  [[nodiscard]] int finished_tasks() const { return next_id_ - count_of(running_); }
  /// The summed time of the finished tasks.
  [[nodiscard]] double busy_seconds() const { return busy_seconds_; }
  [[nodiscard]] const Forecast& forecast() const { return forecast_; }

 private:
  struct Running {
    int rank;
    Task task;
  };

  const Study& study_;
  Plan& plan_;
  Ledger& ledger_;
  Runner& runner_;
  const Spool* spool_;
  Forecast forecast_;
  Backlog backlog_;
  TaskLog log_;
  Items idle_;  ///< A rank for each idle thread; the last to fall idle is served first.
  std::unordered_map<int, Running> running_;
  int next_id_ = 0;
  double busy_seconds_ = 0;
};

}  // namespace ordq
