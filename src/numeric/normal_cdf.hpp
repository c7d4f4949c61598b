#pragma once

#include <cmath>
#include <numbers>

namespace ordq {

/// Phi(z). It saves the work where the result is within 1e-18 of 0 or 1.
inline double normal_cdf(double z) {
  if (std::abs(z) > 9) return z > 0 ? 1 : 0;
  return std::erfc(-z / std::numbers::sqrt2) / 2;
}

}  // namespace ordq
