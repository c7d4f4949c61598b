#include "cli/supervision.hpp"

#include <fmt/format.h>

#include <csignal>

#include "cli/status_line.hpp"
#include "cluster/signals.hpp"
#include "engine/scheduler.hpp"
#include "workflow/progress.hpp"

namespace ordq::cli {
namespace {

// The seconds that running tasks get to end. mpirun sends SIGKILL one second after SIGTERM.
constexpr double kGrace = 2;
constexpr double kGraceAfterSigterm = 0.4;

/// Of this run's work. A better guess of the rest does not turn the share back.
void update(Status& status, const Plans& plans, double busy_seconds, double elapsed) {
  const double left = seconds_left(plans);
  status.phase = progress_of(plans).phase();
  if (busy_seconds == 0) return;
  status.share_done = std::max(status.share_done.value_or(0), busy_seconds / (busy_seconds + left));
  status.seconds_left = left * elapsed / busy_seconds;
}

void wind_down(Scheduler& scheduler, int signal) {
  announce_stop(signal);
  const double grace = signal == SIGTERM ? kGraceAfterSigterm : kGrace;
  for (const Stopwatch watch; scheduler.has_running_tasks() && watch.seconds() < grace;)
    scheduler.collect();
}

}  // namespace

void announce_stop(int signal) {
  fmt::print(stderr,
             "stopping early on {}: finished work is saved, and the same command carries on\n",
             signal != 0 ? signal_name(signal) : "the time limit");
}

void supervise(const Plans& plans, TaskGraph& graph, Cluster& cluster, const Output& output,
               const Deadline& deadline) {
  const Stopwatch watch;
  Scheduler scheduler(graph, cluster);
  StatusLine line;
  Status status{.phase = "", .share_done = 0};
  while (!graph.done() && cluster.signal() == 0 && !deadline.passed()) {
    output.require_lock();
    scheduler.dispatch();
    if (line.due()) {
      update(status, plans, scheduler.busy_seconds(), watch.seconds());
      line.show(status);
    }
    scheduler.collect();
  }
  line.clear();
  if (!graph.done()) wind_down(scheduler, cluster.signal());

  const std::vector<int> threads = cluster.threads_per_rank();
  const int workers = std::reduce(threads.begin(), threads.end());
  fmt::print(stderr, "{} in {}; {} on {}, {:.0f}% busy\n",
             counted(scheduler.finished_bundles(), "task"), duration_text(watch.seconds()),
             counted(workers, "worker thread"), counted(count_of(threads), "rank"),
             100 * scheduler.busy_seconds() / (workers * watch.seconds()));
}

}  // namespace ordq::cli
