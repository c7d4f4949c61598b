#pragma once

#include <optional>

#include "classify/classifier.hpp"

namespace ordq {

/// The result of `fit_softmax` for many sparse features of at most 1, such as TF-IDF's, by
/// stochastic dual coordinate ascent (Shalev-Shwartz and Zhang, 2013). Its passes grow with
/// C |x|^2, but not with the items as those of L-BFGS do. Empty where L-BFGS is the quicker.
std::optional<Matrix> fit_softmax_by_dual(const TrainingSet& set, const Vector& class_weights,
                                          double c);

}  // namespace ordq
