#pragma once

// What passes between the scheduler and a rank.

#include "engine/task.hpp"

namespace ordq {

/// Tasks with one operation and the same inputs, for one thread.
struct Bundle {
  struct Input {
    Key key{};
    Artifact data{};     ///< Empty if the rank holds it.
    bool keeps = false;  ///< Whether the rank is to hold it from now on.
  };

  int id = 0;
  const Operation* operation = nullptr;
  std::vector<Key> forgotten{};  ///< What the rank need no longer hold. It drops these first.
  std::vector<Input> inputs{};
  std::vector<Call> calls{};
};

struct BundleReport {
  int bundle = 0;
  std::vector<Outcome> outcomes{};  ///< One for each call.
};

/// Whatever carries out bundles: threads, MPI ranks, or a simulation.
class Runner {
 public:
  virtual ~Runner() = default;
  [[nodiscard]] virtual std::vector<int> threads_per_rank() const = 0;
  /// The rank has an idle thread. A rank gets its bundles in the order of these calls.
  virtual void start(int rank, Bundle bundle) = 0;
  /// The report of any bundle; nothing if none comes within about a tenth of a second.
  virtual std::optional<BundleReport> wait() = 0;
};

}  // namespace ordq
