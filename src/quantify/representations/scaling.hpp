#pragma once

// Recalibration on the labelled set (Alexandari, Kundaje and Shrikumar, 2020).

#include "quantify/representation.hpp"

namespace ordq {

/// Which of the numbers in softmax(w z + b) are fitted; z are the centred logarithms of the
/// posteriors.
struct Scaling {
  bool slope_per_class = false;  ///< Otherwise all classes share one w.
  bool biases = false;           ///< Otherwise b is 0.
};

/// The posteriors after the scaling under which the labelled set is likeliest.
Representation scaled_posteriors(Scaling scaling);

}  // namespace ordq
