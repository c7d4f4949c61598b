#pragma once

#include "experiment/forecast.hpp"

namespace ordq {

/// What a run will need, estimated before it starts.
struct Demand {
  std::int64_t tasks = 0;
  double worker_bytes = 0;  ///< The peak memory of a rank.
  double leader_bytes = 0;  ///< That of rank 0, which also reads the data and builds the result.
  double spool_bytes = 0;   ///< The disk that samples from files take during the run.
};

/// `columns` is the number of feature columns before encoding, and `threads` that of one rank.
Demand estimate_demand(const Study& study, const Plan& plan, Index columns, int threads);

}  // namespace ordq
