#pragma once

#include "classify/classifier.hpp"

namespace ordq {

/// Minimises sum_i weight_i (y_i - w.x_i - b)^2 + alpha sum(w^2), where y is the class's number.
/// The result is one row: w, then b.
Matrix fit_ridge(const TrainingSet& set, const Vector& class_weights, double alpha);

/// Minimises C sum_i weight_i |y_i - w.x_i - b| + (|w|^2 + b^2) / 2, and returns w and b as one
/// row. LIBLINEAR has no weights for this, and draws on a generator that threads would share.
Matrix fit_absolute_deviation(const TrainingSet& set, const Vector& class_weights, double c);

}  // namespace ordq
