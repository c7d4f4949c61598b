#pragma once

#include "cluster/cluster.hpp"
#include "store/output.hpp"

namespace ordq::cli {

/// When a run must end, counted on `clock`.
struct Deadline {
  Stopwatch clock;
  double seconds;
};

/// Works through the plan, with a status line, until it is done or a signal or the deadline stops
/// it. Ends with a line on how busy the workers were.
void supervise(const Study& study, Plan& plan, Ledger& ledger, Cluster& cluster,
               const Output& output, const Deadline& deadline);

}  // namespace ordq::cli
