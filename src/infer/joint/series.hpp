#pragma once

// Smoothing in time. A sample's deviation d_i, of variance v_i, is
//   d_i = sqrt(v_i) (sqrt(r) f(t_i) + sqrt(1 - r) u_i),
// where f is an Ornstein-Uhlenbeck process of variance 1, and u is white noise. The result is
// averaged over r and the process's memory, by the marginal likelihoods of Kalman's filter.

#include <optional>

#include "core/types.hpp"

namespace ordq {

/// Its numbers are independent series with the same variances.
struct SeriesStep {
  std::optional<double> gap;  ///< The time since the step before; empty if a series starts.
  double variance;            ///< v
  Vector observed;
  double noise;  ///< The variance of the observation; infinite if there is none.
};

struct SmoothedSeries {
  Matrix means;  ///< Of sqrt(v r) f, a row for each step.
  Vector variances;
  double own_share;  ///< 1 - r
};

/// For one r and one memory, by Rauch, Tung and Striebel's smoother. It also gives the log
/// likelihood, up to a constant.
std::pair<double, SmoothedSeries> smooth_series(const std::vector<SeriesStep>& steps,
                                                double systematic, double memory);

/// The average. The numbers of a step count as `freedom` observations.
SmoothedSeries average_smoothing(const std::vector<SeriesStep>& steps, double freedom);

}  // namespace ordq
