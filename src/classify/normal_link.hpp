#pragma once

#include "sampling/split.hpp"

namespace ordq {

/// From a score to ordered classes of equal size: the score of each class is taken to be normal,
/// with one variance for all, and means that follow a polynomial of this degree along the classes.
/// The result is a linear map to the inputs of a softmax: a row per class, its slope and intercept.
Matrix fit_normal_link(const Vector& scores, const Strata& strata, Index degree);

/// Items x classes.
Matrix apply_link(const Matrix& link, const Vector& scores);

}  // namespace ordq
