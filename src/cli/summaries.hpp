#pragma once

// Accounts of a study for people, which `run` and `status` share.

#include <limits>

#include "experiment/demand.hpp"
#include "experiment/tally.hpp"

namespace ordq::cli {

/// One line on the data and the grid.
std::string study_summary(const Study& study);

/// What is done and what is left, in all and by method.
std::string progress_summary(const Study& study, const Tally& tally);

/// The tasks and the memory of a run.
std::string demand_summary(const Demand& demand, int threads);

inline constexpr int kAllFailures = std::numeric_limits<int>::max();
/// Empty if there are none.
std::string failure_list(const Names& failures, int most);

}  // namespace ordq::cli
