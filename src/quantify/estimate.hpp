#pragma once

#include <optional>

#include "numeric/simplex.hpp"
#include "quantify/distribution.hpp"

namespace ordq {

/// How a solver ended, from the best to the worst.
enum class Termination : std::uint8_t {
  kConverged,
  kStepLimit,
  kFallback,  ///< The sample gave it nothing to solve, and it answered with a default.
};

/// What a solver makes of one sample.
struct Estimate {
  Vector shares;  ///< On the simplex.
  Termination stop = Termination::kConverged;
  std::optional<Distribution> distribution{};  ///< If the method has intervals of its own.
};

inline Termination stop_of(bool converged) {
  return converged ? Termination::kConverged : Termination::kStepLimit;
}

inline Estimate estimate_of(Distribution distribution, Termination stop = Termination::kConverged) {
  Vector shares = distribution.estimate;
  return {.shares = std::move(shares), .stop = stop, .distribution = std::move(distribution)};
}

inline Estimate fallback_to(Vector shares) {
  return {.shares = std::move(shares), .stop = Termination::kFallback};
}

/// The solution without its negative entries, normalised; or if none is positive, a fallback to
/// equal shares.
inline Estimate clipped(Vector solution, Termination stop = Termination::kConverged) {
  if ((solution.array() <= 0).all()) stop = Termination::kFallback;
  return {.shares = clip(std::move(solution)), .stop = stop};
}

}  // namespace ordq
