#pragma once

#include <string_view>

#include "sampling/samples.hpp"

namespace ordq {

/// A choice among the samples of a series: those between two percentiles of smoothness.
struct Protocol {
  std::string_view name;
  std::string_view label;
  Origin origin = Origin::kUniform;
  int from_percent = 0;
  int to_percent = 100;

  /// Smoothness means nothing without an order.
  [[nodiscard]] bool ordinal() const { return to_percent - from_percent < 100; }

  /// Which samples of the series belong to the protocol, in ascending order.
  [[nodiscard]] Items members(const SampleSeries& series) const;
};

const std::vector<Protocol>& all_protocols();

/// sum((Dp)^2) / 2, with D the second differences. Lower is smoother.
double smoothness(const Vector& values);

}  // namespace ordq
