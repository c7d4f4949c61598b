#pragma once

#include <unordered_map>

#include "engine/task.hpp"

namespace ordq {

/// How long tasks will take: rough guesses at first, corrected by what a run measures.
/// It steers the order and the bundling of tasks, and never a result.
class CostModel {
 public:
  /// Of one task of the array.
  [[nodiscard]] double seconds(const TaskArray& array) const;
  /// The ratio of measured to guessed time.
  [[nodiscard]] double correction(const std::string& family) const;

  // These are in seconds of one thread.
  [[nodiscard]] double pending_seconds() const;
  [[nodiscard]] double finished_seconds() const { return finished_seconds_; }

  void add_pending(const TaskArray& array);
  void remove_pending(const TaskArray& array);
  void observe(const TaskArray& array, double seconds);

 private:
  struct Account {
    double measured = 0;
    double guessed = 0;  ///< For the tasks that were measured.
    double pending = 0;  ///< The guess for those that are pending.
    std::int64_t pending_tasks = 0;

    [[nodiscard]] double correction() const { return guessed > 0 ? measured / guessed : 1; }
  };

  std::unordered_map<std::string, Account> families_;
  std::unordered_map<const TaskArray*, Account> arrays_;  ///< Those with pending tasks.
  double finished_seconds_ = 0;
};

}  // namespace ordq
