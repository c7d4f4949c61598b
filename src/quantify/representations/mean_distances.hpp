#pragma once

// An item's row is its mean distance to the labelled items of each class.

#include "quantify/representation.hpp"

namespace ordq {

/// `distance`, with the default for posteriors, and for features.
Param posterior_distance_param();
Param feature_distance_param();

Representation posterior_distances(const Params& params);
Representation feature_distances(const Params& params);

}  // namespace ordq
