#pragma once

// The radial kernel k(x, z) = exp(-gamma |x - z|^2), and classifiers that are sums of it.

#include "classify/classifier.hpp"

namespace ordq {

Param gamma_param();

/// `gamma` or, for 0, one over the summed variances of the features.
double gamma_of(const TrainingSet& set, const Params& params);

/// k(x, z) for each row x of `rows` and each row z of `centres`.
Matrix radial_kernel(const Matrix& rows, const Matrix& centres, double gamma);

/// The softmax of a linear map of an item's kernel values. A row of `coefficients` holds an
/// output's weight for each centre, then its intercept.
Record radial_state(const Matrix& centres, double gamma, const Matrix& coefficients);
ClassifierPtr restore_radial(const Record& state);

}  // namespace ordq
