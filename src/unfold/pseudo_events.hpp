#pragma once

#include "unfold/simulated_slices.hpp"

namespace ordq {

/// A few simulated events give a bin a response with gaps, and without its error. So each bin that
/// has few gets `count` more from the smooth description, as from a Dirichlet prior. So does an
/// empty bin where the simulation only thins out.
Detector with_pseudo_events(Detector detector, const SimulatedSlices& simulated, double count);

}  // namespace ordq
