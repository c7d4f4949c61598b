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

inline constexpr double kUsualLevel = 0.95;

/// What is asked of a method's intervals.
struct IntervalOptions {
  double level = kUsualLevel;
  bool joint = false;  ///< Whether the estimates of several samples are to be combined.
};

/// What a method knows of its own error about the sample's shares.
struct Uncertainty {
  Vector low;  ///< These bound an interval for each share.
  Vector high;
  Vector mean{};  ///< These two are of the posterior.
  Matrix covariance{};
  /// For joint intervals: the part of the covariance that the labelled set's error causes.
  Matrix labelled_covariance{};
};

/// How far a method takes a sample to lie from the labelled set. Both variances are in units of
/// those of a single item.
struct ShiftBelief {
  Vector centre{};
  double spread = 0;  ///< Of the shares around `centre`.
  double drift = 0;   ///< Of the classes' mean rows.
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
  std::optional<ShiftBelief>
      belief{};  ///< Nothing if any shares are as likely, and nothing drifts.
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
