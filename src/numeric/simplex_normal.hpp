#pragma once

#include "core/types.hpp"

namespace ordq {

/// The density exp(pull.x - x'(precision)x / 2), truncated to the x >= `floor` that sum to 1.
/// The precision may be singular, or 0.
struct SimplexNormal {
  Matrix precision;
  Vector pull;
  double floor = 0;
};

struct SimplexMoments {
  Vector mean{};
  Matrix covariance{};
  /// Each entry is about normal with this centre and variance, before its own truncation: the
  /// cavity distribution.
  Vector uncut_centres{};
  Vector uncut_variances{};
  bool converged = false;
};

/// By expectation propagation (Minka, 2001): a normal factor approximates each truncation, and each
/// in turn is updated by matching the moments of its entry.
SimplexMoments moments_of(const SimplexNormal& density);

}  // namespace ordq
