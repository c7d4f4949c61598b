#pragma once

#include "unfold/unfolding.hpp"

namespace ordq {

/// A bin's response depends on where in the bin its events lie. This tilts the simulation within
/// each bin towards a first estimate of the one sample, where the detector has slices.
void reweight_within_bins(UnfoldingInputs& inputs);

}  // namespace ordq
