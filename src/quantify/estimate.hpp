#pragma once

#include <cstdint>
#include <optional>

#include "core/types.hpp"

namespace ordq {

/// How a solver ended, from the best to the worst.
enum class Termination : std::uint8_t {
  kConverged,
  kStepLimit,
  kFallback,  ///< The sample gave it nothing to solve, and it answered with a default.
};

/// What a method knows of its own error about the sample's shares.
struct Uncertainty {
  Vector low;  ///< These bound a 95% interval for each share.
  Vector high;
  Matrix covariance{};  ///< Of the posterior. The intervals also allow for what it leaves out.
};

/// What a method that measures drift says of one sample.
struct Diagnosis {
  /// How far the sample lies from every mix of the labelled classes, in standard deviations within
  /// them. Nothing if a change of shares could explain any sample.
  std::optional<double> drift{};
  bool drift_is_large = false;
  /// The sources of the estimate's variance, as shares that sum to 1.
  struct {
    double sample_size = 0;
    double labelled_set = 0;
    double drift = 0;
  } variance{};
};

struct Estimate {
  Vector shares;  ///< On the simplex.
  Termination stop = Termination::kConverged;
  std::optional<Uncertainty> uncertainty{};
  std::optional<Diagnosis> diagnosis{};
};

inline Termination stop_of(bool converged) {
  return converged ? Termination::kConverged : Termination::kStepLimit;
}

inline Estimate fallback_to(Vector shares) {
  return {.shares = std::move(shares), .stop = Termination::kFallback};
}

/// The solution without its negative entries, normalised; or if none is positive, a fallback to
/// equal shares.
Estimate clipped(Vector solution, Termination stop = Termination::kConverged);

}  // namespace ordq
