#include "quantify/spectrum/slice_layout.hpp"

#include <algorithm>
#include <cmath>

namespace ordq {
namespace {

/// Each slice's width is divided by a local geometric mean of the reported bins' widths.
Vector positions_of(const TrueAxis& axis) {
  constexpr Index kNeighbours =
      3;  // In bins; the mean has normal weights with a deviation of one bin.
  const Vector widths = steps_of(axis.slice_edges());
  const Index per_bin = axis.slices_per_bin;
  const Index last = axis.bins() - axis.flow_bins - 1;
  Vector positions = Vector::Zero(axis.slices() + 1);
  for (Index slice = 0; slice < axis.slices(); ++slice) {
    const double place =
        std::clamp((static_cast<double>(slice) + 0.5) / static_cast<double>(per_bin) - 0.5,
                   static_cast<double>(axis.flow_bins), static_cast<double>(last));
    double sum = 0;
    double total = 0;
    for (Index bin = std::max(std::lround(place) - kNeighbours, axis.flow_bins);
         bin <= std::min(std::lround(place) + kNeighbours, last); ++bin) {
      const double weight = std::exp(-std::pow(static_cast<double>(bin) - place, 2) / 2);
      sum += weight * std::log(widths[bin * per_bin]);
      total += weight;
    }
    positions[slice + 1] = positions[slice] + widths[slice] / std::exp(sum / total);
  }
  const double start = positions[axis.flow_bins * per_bin];
  return (positions.array() - start) / (positions[(last + 1) * per_bin] - start);
}

/// From -1/2 to 1/2 over the reported slices.
Vector standardised(const Vector& middles, const TrueAxis& axis) {
  const Index flow = axis.flow_bins * axis.slices_per_bin;
  const double first = middles[flow];
  const double span = std::max(middles[middles.size() - flow - 1] - first, kLeastExpected);
  return (middles.array() - first) / span - 0.5;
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
  return std::min(std::pow(kEnoughBins * narrowest_bin, -2), 1.0);
}

SliceLayout::SliceLayout(const Folding& folding) : log_volumes(folding.slices()) {
  const Vector volumes = folding.grid.slice_volumes();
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
    axes.push_back(
        {.edges = positions,
         .trend = standardised(middles, axis).segment(first, count),
         .other_trend = other.size() > 0 ? Vector(other.segment(first, count)) : other,
         .narrowest_bin = steps_of(positions(Eigen::seq(0, count, axis.slices_per_bin))).minCoeff(),
         .places = std::move(places)});
    ++number;
  }
}

}  // namespace ordq
