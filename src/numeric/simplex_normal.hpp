#pragma once

#include "core/types.hpp"

namespace ordq {

/// The density exp(pull.x - x'(precision)x / 2), cut to the x >= `floor` that sum to 1.
/// The precision may be singular, or 0.
struct SimplexNormal {
  Matrix precision;
  Vector pull;
  double floor = 0;
};

struct SimplexMoments {
  Vector mean{};
  Matrix covariance{};
  /// Each entry is about normal with this centre and variance, before its own cut at the floor.
  Vector uncut_centres{};
  Vector uncut_variances{};
  bool converged = false;
};

/// By expectation propagation (Minka, 2001): a normal factor stands in for each cut, and each is
/// in turn set so that its entry has the mean and variance that the true cut would give it.
SimplexMoments moments_of(const SimplexNormal& density);

}  // namespace ordq
