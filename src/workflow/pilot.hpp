#pragma once

// The work of a job, extrapolated from a few of its tasks, and the allocation that suits it.

#include "workflow/job_inputs.hpp"
#include "workflow/progress.hpp"

namespace ordq {

struct WorkEstimate {
  double seconds = 0;  ///< Of one thread.
  /// What more workers cannot shorten: the longest chain of tasks, rank 0's directing, and the
  /// start of a Python worker.
  double serial_seconds = 0;
};

/// Runs some fits, and some trials of each row on one block of samples, on one thread. Then it
/// scales their times to all that the plans have left. Empty if it was stopped.
std::optional<WorkEstimate> time_pilot(std::span<const StudyInputs> studies, const Plans& plans,
                                       const JobInputs::CarryOn& carry_on);

struct Allocation {
  int ranks = 1;
  int threads = 1;  ///< Of each rank.
  double seconds = 0;
};

/// The most workers that are busy for `kLeastEfficiency` of the run, by Amdahl's law, in ranks of
/// at most `threads`.
Allocation allocation_for(const WorkEstimate& work, int threads);
inline constexpr double kLeastEfficiency = 0.7;

}  // namespace ordq
