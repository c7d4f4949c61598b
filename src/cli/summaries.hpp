#pragma once

// Accounts of a study for people, which `run` and `status` share.

#include <limits>

#include "workflow/pilot.hpp"

namespace ordq::cli {

/// A line on the data and the grid of each.
std::string study_summary(const Studies& studies);

/// What is done and what is left, in all and by method.
std::string progress_summary(const Progress& progress);

/// The tasks and the memory of a run.
std::string resource_summary(const ResourceEstimate& resources, int threads);

/// The CPU time, the workers that pay, and a command that asks SLURM for them. `resources` are for
/// the allocation's threads, and `arguments` are those of slurm/study.sbatch.
std::string pilot_summary(const WorkEstimate& work, const Allocation& allocation,
                          const ResourceEstimate& resources, const Names& arguments);

inline constexpr int kAllFailures = std::numeric_limits<int>::max();
/// Empty if there are none.
std::string failure_list(const Names& failures, int most);

}  // namespace ordq::cli
