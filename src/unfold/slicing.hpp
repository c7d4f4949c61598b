#pragma once

#include "unfold/detector.hpp"
#include "unfold/unfolding_method.hpp"

namespace ordq {

/// The response of each slice. A bin's response depends on the spectrum's shape within it, and the
/// inflow on its shape beyond the edges, so `smooth` fits both and does not take the simulation's.
/// What the data cannot settle is added to `assumptions`.
Folding sliced_folding(const Detector& given, const Measurement& typical,
                       const UnfoldingMethod& method, Notices& assumptions);

}  // namespace ordq
