#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "measure/measures.hpp"

namespace ordq {

/// How well some 95% intervals do, as means over classes and samples.
struct IntervalScore {
  double coverage = 0;  ///< The share of them that hold the true value.
  double width = 0;

  void add(const IntervalScore& other, double weight) {
    coverage += weight * other.coverage;
    width += weight * other.width;
  }
};

inline IntervalScore score_intervals(Shares truth, Shares low, Shares high) {
  IntervalScore sum;
  for (std::size_t j = 0; j < truth.size(); ++j) {
    sum.coverage += low[j] <= truth[j] && truth[j] <= high[j] ? 1 : 0;
    sum.width += high[j] - low[j];
  }
  const auto classes = static_cast<double>(truth.size());
  return {.coverage = sum.coverage / classes, .width = sum.width / classes};
}

/// The lowest wins: the least error among the settings whose intervals hold, or else the best
/// coverage. They hold from 93% on, which allows for the pool's own luck. Wider intervals than 97%
/// needs often leave the error as it is, so each point above that counts as 5% more error.
inline std::pair<double, double> standing(double error, const std::optional<IntervalScore>& score) {
  if (!score) return {0, error};
  return {std::max(0.0, 0.93 - score->coverage),
          error * (1 + 5 * std::max(0.0, score->coverage - 0.97))};
}

}  // namespace ordq
