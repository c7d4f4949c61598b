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
  double miss = 0;  ///< How far the true value lies outside.

  /// Winkler's (1972) interval score: the width plus 2 / alpha times the miss.
  [[nodiscard]] double winkler() const { return width + 2 / 0.05 * miss; }

  void add(const IntervalScore& other, double weight) {
    coverage += weight * other.coverage;
    width += weight * other.width;
    miss += weight * other.miss;
  }
};

inline IntervalScore score_intervals(Shares truth, Shares low, Shares high) {
  IntervalScore sum;
  for (std::size_t j = 0; j < truth.size(); ++j) {
    sum.coverage += low[j] <= truth[j] && truth[j] <= high[j] ? 1 : 0;
    sum.width += high[j] - low[j];
    sum.miss += std::max({low[j] - truth[j], truth[j] - high[j], 0.0});
  }
  const auto classes = static_cast<double>(truth.size());
  return {
      .coverage = sum.coverage / classes, .width = sum.width / classes, .miss = sum.miss / classes};
}

}  // namespace ordq
