#pragma once

#include <string_view>

#include "sampling/samples.hpp"

namespace ordq {

/// A choice among the samples of APP: those between two percentiles of smoothness.
struct Protocol {
  std::string_view name;
  std::string_view label;
  int from_percent;
  int to_percent;

  /// Smoothness means nothing without an order.
  [[nodiscard]] bool ordinal() const { return to_percent - from_percent < 100; }

  /// Which of the first `count` samples belong to the protocol, in ascending order.
  [[nodiscard]] Items members(const SampleSeries& series, int count) const;
};

const std::vector<Protocol>& all_protocols();

/// sum((Dp)^2) / 2, with D the second differences. Lower is smoother.
double smoothness(const Vector& values);

}  // namespace ordq
