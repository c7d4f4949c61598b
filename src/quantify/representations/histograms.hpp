#pragma once

#include "quantify/representation.hpp"

namespace ordq {

/// `bins` and `binning`.
ParamTable histogram_params();

/// The one-hot bins of each posterior, end to end. Of two posteriors, only the first is used.
Representation histograms(const Params& params);

/// The same for each feature. Bins of equal width span the labelled values, and the outer two take
/// what lies beyond.
Representation feature_histograms(const Params& params);

}  // namespace ordq
