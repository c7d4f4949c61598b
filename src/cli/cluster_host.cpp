#include "cli/cluster_host.hpp"

#include <fmt/format.h>

#include <csignal>

#include "cli/commands.hpp"
#include "cli/summaries.hpp"
#include "cluster/signals.hpp"
#include "core/environment.hpp"

namespace ordq::cli {
namespace {

// The seconds that running tasks get to end. mpirun sends SIGKILL one second after SIGTERM.
constexpr double kGrace = 2;
constexpr double kGraceAfterSigterm = 0.4;

}  // namespace

void ClusterHost::show(const Status& status) {
  if (working_) return line_.show(status);
  line_.monitor()(status);
}

void ClusterHost::announce(const Studies& studies, const Notices& notices, const Progress& saved) {
  line_.clear();
  print_message("{}", study_summary(studies));
  print(notices);
  if (const std::optional<std::string> advice = binding_advice(cluster_.placements()))
    print({note(*advice)});
  if (saved.fits.done == 0) return;
  print_message("resuming: the journal has {} of {} and {} of {}\n",
                fmt::group_digits(saved.fits.done), counted(saved.fits.total, "fit"),
                fmt::group_digits(saved.validated.done), counted(saved.validated.total, "trial"));
}

Runner& ClusterHost::start_work() {
  cluster_.start_threads(release_key());
  working_.emplace();
  return cluster_;
}

void ClusterHost::end_work(Scheduler& scheduler, bool done) {
  line_.clear();
  if (!done) {
    announce_stop();
    const double grace = cluster_.signal() == SIGTERM ? kGraceAfterSigterm : kGrace;
    for (const Stopwatch watch; scheduler.has_running_tasks() && watch.seconds() < grace;)
      scheduler.collect();
  }
  const double seconds = working_.value_or(clock_).seconds();
  const std::vector<int> threads = cluster_.threads_per_rank();
  const int workers = std::reduce(threads.begin(), threads.end());
  print_message("{} in {}; {} on {}, {:.0f}% busy\n", counted(scheduler.finished_bundles(), "task"),
                duration_text(seconds), counted(workers, "worker thread"),
                counted(count_of(threads), "rank"),
                100 * scheduler.busy_seconds() / (workers * seconds));
  cluster_.release();
}

std::map<std::string, std::string> ClusterHost::software() const {
  if (const std::optional<std::string> library = mpi_version()) return {{"MPI", *library}};
  return {};
}

void ClusterHost::announce_stop() {
  line_.clear();
  if (std::exchange(announced_stop_, true)) return;
  print_message("stopping early on {}: finished work is saved, and the same command carries on\n",
                cluster_.signal() != 0 ? signal_name(cluster_.signal()) : "the time limit");
}

}  // namespace ordq::cli
