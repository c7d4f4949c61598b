#pragma once

// Survey weights in fitting. Classifiers take none, so weights enter through the response matrix
// where a method rests on that alone, and otherwise by resampling the rows.

#include "quantify/method.hpp"

namespace ordq {

/// Whether a weighted response matrix makes the method's estimate that of the weighted population.
bool rests_on_response(const Method& method);

/// As many items as there are, each as often as its weight says, by systematic sampling within its
/// class. Equal weights give each item once, and no class is lost.
Items resampled_by_weight(const Strata& strata);

}  // namespace ordq
