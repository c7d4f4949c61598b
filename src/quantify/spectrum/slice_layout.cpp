#include "quantify/spectrum/slice_layout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ordq {
namespace {

/// Each reported slice has the same room. A flow bin's is in proportion to its width.
Vector positions_of(const TrueAxis& axis) {
  const Vector widths = steps_of(axis.slice_edges());
  const Index per_bin = axis.slices_per_bin;
  const Index flow = axis.flow_bins * per_bin;
  const Index end = axis.slices() - flow;
  Vector steps = Vector::Ones(axis.slices());
  steps.head(flow) = widths.head(flow) / widths.segment(flow, per_bin).mean();
  steps.tail(flow) = widths.tail(flow) / widths.segment(end - per_bin, per_bin).mean();
  Vector positions = Vector::Zero(axis.slices() + 1);
  std::partial_sum(steps.begin(), steps.end(), positions.begin() + 1);
  return (positions.array() - positions[flow]) / static_cast<double>(end - flow);
}

/// It is 0 in the middle of the reported slices, and would span 1 if all had their median width.
Vector standardised(const Vector& middles, const TrueAxis& axis) {
  const Index flow = axis.flow_bins * axis.slices_per_bin;
  const Vector reported = middles.segment(flow, middles.size() - 2 * flow);
  if (reported.size() < 2) return middles.array() - reported[0];
  Vector steps = steps_of(reported);
  std::ranges::sort(span_of(steps));
  const double middle = (reported[reported.size() / 2] + reported[(reported.size() - 1) / 2]) / 2;
  const Eigen::ArrayXd trend =
      (middles.array() - middle) / (steps[steps.size() / 2] * static_cast<double>(steps.size()));
  // Far out in a huge bin it grows only as a logarithm, or any slope would overflow.
  constexpr double kFar = 5;
  return (trend.abs() < kFar).select(trend, trend.sign() * kFar * (1 + (trend.abs() / kFar).log()));
}

Vector other_trend_of(const TrueAxis& axis, const Vector& middles) {
  if (axis.is_logarithmic) return standardised(middles.array().exp(), axis);
  const double first = middles[axis.flow_bins * axis.slices_per_bin];
  if (first <= 0) return {};
  return standardised(middles.array().max(first / 10).log(), axis);
}

}  // namespace

double AxisLayout::curvature_factor() const {
  constexpr double kEnoughBins = 5;
  return std::min(std::pow(kEnoughBins * bin_width, -2), 1.0);
}

SliceLayout::SliceLayout(const Folding& folding) : log_volumes(folding.slices()) {
  const Vector volumes =
      folding.measure.size() > 0 ? folding.measure : folding.grid.slice_volumes();
  for (Index slice = 0; slice < slices(); ++slice)
    log_volumes[slice] = std::log(volumes[folding.grid_slice(slice)]);
  for (int number = 0; const TrueAxis& axis : folding.grid.axes) {
    Items places = all_items(slices());
    for (int& place : places)
      place = static_cast<int>(folding.grid.slice_along(number, folding.grid_slice(place)));
    const auto [first, last] = std::ranges::minmax(places);
    const Index count = last - first + 1;
    for (int& place : places) place -= first;
    const Vector middles = middles_of(axis.slice_edges());
    const Vector positions = positions_of(axis).segment(first, count + 1);
    const Vector other = folding.grid.has_edges ? other_trend_of(axis, middles) : Vector();
    axes.push_back({.edges = positions,
                    .trend = standardised(middles, axis).segment(first, count),
                    .other_trend = other.size() > 0 ? Vector(other.segment(first, count)) : other,
                    .bin_width = 1 / static_cast<double>(axis.reported_bins()),
                    .places = std::move(places)});
    ++number;
  }
}

}  // namespace ordq
