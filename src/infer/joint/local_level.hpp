#pragma once

// A local level model (Durbin and Koopman, 2012) of two numbers: a share, and what the scores show
// of it. Each is a level that wanders as a random walk, plus a deviation of each sample's own.

#include <optional>

#include "core/types.hpp"

namespace ordq {

using Pair = Eigen::Vector2d;  ///< The share, and then what the scores show.
using PairCovariance = Eigen::Matrix2d;

/// The noise of a number that is not observed.
inline constexpr double kUnobserved = 1e8;

struct LevelStep {
  std::optional<double> gap;  ///< The time since the step before; nothing if a series starts.
  Pair observed;
  PairCovariance noise;  ///< Of the observation around the level.
};

struct LevelPrior {
  Pair start;
  PairCovariance start_covariance;
  PairCovariance wander;  ///< Per unit of time.
};

/// The level at one step, given all steps.
struct SmoothedLevel {
  Pair mean;
  PairCovariance root;  ///< Its error is this times two standard normal sources.
  /// Those sources are `carried` times the ones of the step before, plus `renewed` times new ones.
  PairCovariance carried;
  PairCovariance renewed;
};

/// By Kalman's filter, up to a constant.
double log_likelihood(const LevelPrior& prior, const std::vector<LevelStep>& steps);

/// By Rauch, Tung and Striebel's smoother.
std::vector<SmoothedLevel> smoothed_levels(const LevelPrior& prior,
                                           const std::vector<LevelStep>& steps);

}  // namespace ordq
