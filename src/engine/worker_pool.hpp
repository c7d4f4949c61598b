#pragma once

#include <thread>
#include <unordered_map>

#include "engine/bundle.hpp"

namespace ordq {

/// Runs the bundles of one rank, and holds the artifacts that the scheduler tells it to.
class Executor {
 public:
  /// One thread calls this, in the order in which the bundles were made. Any thread may call the
  /// result, which does the work and does not throw.
  std::function<BundleReport()> accept(Bundle bundle);

 private:
  BundleReport run(const Bundle& bundle, Inputs inputs);

  std::mutex mutex_;
  std::unordered_map<Key, Artifact> held_;
};

/// The compute threads of one rank.
class WorkerPool final : public Runner {
 public:
  explicit WorkerPool(int threads);
  /// Does not wait for running tasks: it cancels them, and leaves their threads to end.
  ~WorkerPool() override;
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  [[nodiscard]] std::vector<int> threads_per_rank() const override { return {count_of(threads_)}; }
  void start(int rank, Bundle bundle) override;
  std::optional<BundleReport> wait() override { return wait(0.1); }
  /// Sleeps until a bundle has ended, for `seconds` at most.
  std::optional<BundleReport> wait(double seconds);
  [[nodiscard]] bool has_idle_thread() const { return unfinished_ < count_of(threads_); }

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::vector<std::thread> threads_;
  int unfinished_ = 0;
};

}  // namespace ordq
