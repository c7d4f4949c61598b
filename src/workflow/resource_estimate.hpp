#pragma once

#include "workflow/plan.hpp"

namespace ordq {

/// What a run will need, estimated before it starts.
struct ResourceEstimate {
  std::int64_t tasks = 0;
  double worker_bytes = 0;  ///< The peak memory of a rank.
  double leader_bytes = 0;  ///< That of rank 0, which also reads the data and builds the result.
  double spool_bytes = 0;   ///< The disk that samples from files take during the run.
};

/// `threads` are those of one rank.
ResourceEstimate estimate_resources(std::span<const StudyInputs> studies, const Plans& plans,
                                    int threads);

}  // namespace ordq
