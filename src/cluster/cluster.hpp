#pragma once

#include <functional>

#include "cluster/launch.hpp"
#include "cluster/world.hpp"
#include "core/stopwatch.hpp"
#include "experiment/crew.hpp"
#include "experiment/scheduler.hpp"

namespace ordq {

/// Rank 0's view of all compute threads: its own, and those of the other ranks if there are any.
class Cluster final : public Runner {
 public:
  /// `world` is null for a run alone. `threads` is for each rank; 0 means its share of the CPUs.
  Cluster(World* world, std::vector<Placement> placements, int threads);

  [[nodiscard]] const std::vector<Placement>& placements() const { return placements_; }
  /// Sends the study and the data to every rank. It precedes the first task.
  void share(const std::shared_ptr<const Study>& study, const std::shared_ptr<const Dataset>& data);

  [[nodiscard]] std::vector<int> threads_per_rank() const override { return threads_; }
  void start(int rank, Task task) override;
  /// Throws std::runtime_error if a rank has fallen silent.
  std::optional<Outcome> wait() override;

  /// The stop signal that any rank has received, or 0.
  [[nodiscard]] int signal() const;

  /// Frees rank 0's threads and what they have cached. No task can follow.
  void release() { crew_.reset(); }
  /// Lets the other ranks exit with this status.
  void dismiss(int status);

 private:
  std::optional<Outcome> receive();
  /// Counts the time since the last call against each rank that still has to say goodbye.
  void count_silence();

  World* world_;
  std::vector<Placement> placements_;
  std::vector<int> threads_;
  std::unique_ptr<Crew> crew_;
  Backoff backoff_;
  std::map<int, double> silence_;  ///< By rank, in seconds.
  Stopwatch since_count_;
  int worker_signal_ = 0;
};

/// Calls `lead` on rank 0 and serves it on the others. All ranks return the status that `lead`
/// returns, after it has. MPI starts only if a launcher has started several ranks.
int run_on_cluster(const Launch& launch, int threads, const std::function<int(Cluster&)>& lead);

}  // namespace ordq
