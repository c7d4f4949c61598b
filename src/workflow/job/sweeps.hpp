#pragma once

// A list of sample sizes, training sizes or noise levels makes a study of each combination.

#include "workflow/job/job.hpp"
#include "workflow/job/tree.hpp"

namespace ordq {

/// Gets the job with one value in place of each list, and a sweep without the name of its data set.
using SweepVisitor = std::function<void(const JobNode& job, const Sweep& sweep)>;

/// Visits just the job itself if it has no such list. Throws InputError.
void for_each_sweep(JobNode job, const SweepVisitor& visit);

}  // namespace ordq
