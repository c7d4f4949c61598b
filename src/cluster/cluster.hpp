#pragma once

#include <functional>

#include "cluster/launch.hpp"
#include "cluster/worker.hpp"
#include "core/status.hpp"
#include "engine/worker_pool.hpp"

namespace ordq {

/// Rank 0's view of all compute threads: its own, and those of the other ranks if there are any.
class Cluster final : public Runner {
 public:
  /// `world` is null for a run alone. `threads` is for each rank; 0 means its share of the CPUs.
  Cluster(World* world, std::vector<Placement> placements, int threads);

  [[nodiscard]] const std::vector<Placement>& placements() const { return placements_; }
  /// Starts the threads of every rank, which must run this release, unless they have started.
  /// It precedes the first bundle.
  void start_threads(const Key& release);

  [[nodiscard]] std::vector<int> threads_per_rank() const override { return threads_; }
  void start(int rank, Bundle bundle) override;
  /// Throws std::runtime_error if a rank has fallen silent.
  std::optional<BundleReport> wait() override;

  /// The stop signal that any rank has received, or 0.
  [[nodiscard]] int signal() const;

  /// Frees rank 0's threads and what they have cached. No bundle can follow.
  void release() { pool_.reset(); }
  /// Lets the other ranks exit with this status.
  void dismiss(int status);

 private:
  std::optional<BundleReport> receive();
  /// Counts the time since the last call against each rank that still has to say goodbye.
  void count_silence();

  World* world_;
  std::vector<Placement> placements_;
  std::vector<int> threads_;
  std::unique_ptr<WorkerPool> pool_;
  Backoff backoff_;
  std::map<int, double> silence_;  ///< By rank, in seconds.
  Stopwatch since_count_;
  int worker_signal_ = 0;
};

/// Calls `lead` on rank 0 and serves it on the others. All ranks return the status that `lead`
/// returns, after it has. MPI starts only if a launcher has started several ranks.
int run_on_cluster(const Launch& launch, int threads, const Program& program,
                   const std::function<int(Cluster&)>& lead);

}  // namespace ordq
