#pragma once

#include "quantify/spectrum/folding.hpp"

namespace ordq {

/// Where the fitted slices lie along one axis. Its vectors cover the axis's slices from the first
/// fitted one to the last.
struct AxisLayout {
  /// The *positions* of the slices' edges. They run from 0 to 1 over the reported bins, and give
  /// each bin the same room, since bins are narrow where a spectrum has detail.
  Vector edges{};
  /// Of the slices' middles: the axis's own coordinate, about -1/2 to 1/2 over the reported bins.
  Vector trend{};
  /// The same for the logarithm of a linear axis, or for the value of a logarithmic one. Empty if
  /// there is none.
  Vector other_trend{};
  double bin_width = 0;
  Items places{};  ///< By fitted slice of the grid: its entry in those vectors.

  [[nodiscard]] Index slices() const { return edges.size() - 1; }
  [[nodiscard]] double length() const { return edges[slices()] - edges[0]; }
  /// On each prior for curvature. A few bins cannot determine that, and would otherwise be left
  /// with any shape within them.
  [[nodiscard]] double curvature_factor() const;
};

struct SliceLayout {
  std::vector<AxisLayout> axes{};
  Vector log_volumes{};  ///< By fitted slice, under the folding's measure.

  explicit SliceLayout(const Folding& folding);

  [[nodiscard]] int dimensions() const { return count_of(axes); }
  [[nodiscard]] Index slices() const { return log_volumes.size(); }
};

}  // namespace ordq
