#pragma once

// A list of sample sizes, training sizes or noise levels makes a study of each combination.

#include "workflow/job/job.hpp"
#include "workflow/job/tree.hpp"

namespace ordq {

struct SweptJob {
  JobNode tree;   ///< With one value in place of each list.
  Sweep sweep{};  ///< Without the name of its data set.
};

/// Just the job itself if it has no such list. Throws InputError.
std::vector<SweptJob> sweeps_of(const JobNode& job);

}  // namespace ordq
