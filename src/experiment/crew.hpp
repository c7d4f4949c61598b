#pragma once

#include <thread>

#include "experiment/executor.hpp"

namespace ordq {

/// The compute threads of one rank.
class Crew {
 public:
  Crew(std::shared_ptr<const Study> study, std::shared_ptr<const Dataset> data, int threads);
  /// Does not wait for running tasks: their threads are left to end by themselves.
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  void submit(Task task);
  /// Sleeps until a task has ended, for `seconds` at most.
  std::optional<Outcome> wait(double seconds);
  [[nodiscard]] bool has_idle_thread() const { return unfinished_ < count_of(threads_); }

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::vector<std::thread> threads_;
  int unfinished_ = 0;
};

}  // namespace ordq
