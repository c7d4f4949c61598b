#pragma once

#include "cluster/cluster.hpp"
#include "store/output.hpp"
#include "workflow/plan.hpp"

namespace ordq::cli {

/// When a run must end, counted on `clock`.
struct Deadline {
  Stopwatch clock;
  double seconds;

  [[nodiscard]] bool passed() const { return clock.seconds() >= seconds; }
};

/// Says that the run stops early: on this signal, or for 0 on the time limit.
void announce_stop(int signal);

/// Works through the plans' graph, with a status line, until it is done or a signal or the deadline
/// stops it. Ends with a line on how busy the workers were.
void supervise(const Plans& plans, TaskGraph& graph, Cluster& cluster, const Output& output,
               const Deadline& deadline);

}  // namespace ordq::cli
