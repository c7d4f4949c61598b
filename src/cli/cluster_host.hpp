#pragma once

#include "api/running.hpp"
#include "cli/status_line.hpp"
#include "cluster/cluster.hpp"

namespace ordq::cli {

/// A run on all ranks, which reports on standard error, and stops on a signal or at its time limit.
class ClusterHost final : public api::RunHost {
 public:
  /// The limit is in seconds of `clock`.
  ClusterHost(Cluster& cluster, const Stopwatch& clock, double limit)
      : cluster_(cluster), clock_(clock), limit_(limit) {}

  [[nodiscard]] int threads() const override { return cluster_.threads_per_rank().front(); }
  [[nodiscard]] bool stops() const override {
    return cluster_.signal() != 0 || clock_.seconds() >= limit_;
  }
  void show(const Status& status) override;
  void announce(const Studies& studies, const Notices& notices, const Progress& saved) override;
  Runner& start_work() override;
  void end_work(Scheduler& scheduler, bool done) override;
  [[nodiscard]] std::map<std::string, std::string> software() const override;

  void clear_status() { line_.clear(); }
  /// Says why the run has stopped early, unless that was said.
  void announce_stop();

 private:
  Cluster& cluster_;
  Stopwatch clock_;
  double limit_;
  StatusLine line_;
  std::optional<Stopwatch> working_;
  bool announced_stop_ = false;
};

}  // namespace ordq::cli
