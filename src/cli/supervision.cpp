#include "cli/supervision.hpp"

#include <fmt/format.h>

#include <csignal>

#include "cli/status_line.hpp"
#include "cluster/signals.hpp"
#include "experiment/tally.hpp"

namespace ordq::cli {
namespace {

// The seconds that running tasks get to end. mpirun sends SIGKILL one second after SIGTERM.
constexpr double kGrace = 2;
constexpr double kGraceAfterSigterm = 0.4;

void show_progress(const Study& study, const Plan& plan, const Scheduler& scheduler, double elapsed,
                   StatusLine& line) {
  const Forecast::Workload load = scheduler.forecast().workload(plan);
  std::optional<double> seconds_left;
  if (scheduler.busy_seconds() > 0) seconds_left = load.left * elapsed / scheduler.busy_seconds();
  line.show(tally_of(study, plan).phase(), load.total > 0 ? 1 - load.left / load.total : 0,
            seconds_left);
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

void supervise(const Study& study, Plan& plan, Ledger& ledger, const Spool* spool, Cluster& cluster,
               const Output& output, const Deadline& deadline) {
  const Stopwatch watch;
  Scheduler scheduler(study, plan, ledger, cluster, spool);
  StatusLine line(reports_to_terminal(detect_launch()));
  while (!plan.done() && cluster.signal() == 0 && !deadline.passed()) {
    output.require_lock();
    scheduler.dispatch();
    if (line.due()) show_progress(study, plan, scheduler, watch.seconds(), line);
    scheduler.collect();
  }
  line.clear();
  if (!plan.done()) wind_down(scheduler, cluster.signal());

  const std::vector<int> threads = cluster.threads_per_rank();
  const int workers = std::reduce(threads.begin(), threads.end());
  fmt::print(stderr, "{} in {}; {} on {}, {:.0f}% busy\n",
             counted(scheduler.finished_tasks(), "task"), duration_text(watch.seconds()),
             counted(workers, "worker thread"), counted(count_of(threads), "rank"),
             100 * scheduler.busy_seconds() / (workers * watch.seconds()));
}

}  // namespace ordq::cli
