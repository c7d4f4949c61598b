#pragma once

#include "unfold/simulated_slices.hpp"

namespace ordq {

struct CompletedDetector {
  Detector detector{};
  Items unmeasured{};  ///< The bins that were empty by more than chance.
};

/// A few simulated events give a bin a response with gaps, and without its error. So each bin that
/// has few or none gets `count` more from the smooth description, as from a Dirichlet prior.
CompletedDetector with_pseudo_events(const Detector& detector, const SimulatedSlices& simulated,
                                     double count);

}  // namespace ordq
