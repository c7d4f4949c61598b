#pragma once

// Where a simulation stops at or near an edge of the true bins.

#include "unfold/simulated_slices.hpp"

namespace ordq {

/// For each edge at which the simulation stops and the data go on, the flow slices that the
/// simulation lacks. It warns of those edges, and notes each at which the data do not tell.
/// `is_allowed_for` says whether the method will use them.
std::vector<Items> unsimulated_inflow(const Detector& detector, const SimulatedSlices& simulated,
                                      const Measurement& data, bool is_allowed_for,
                                      Notices& notices);

}  // namespace ordq
