#pragma once

// A true value falls in a *bin*, and a measured one in a *cell*. Each bin is cut into
// *slices*, on which the shape of a spectrum within the bin is described.

#include "core/types.hpp"

namespace ordq {

inline Vector steps_of(const Vector& edges) {
  return edges.tail(edges.size() - 1) - edges.head(edges.size() - 1);
}
inline Vector middles_of(const Vector& edges) {
  return (edges.tail(edges.size() - 1) + edges.head(edges.size() - 1)) / 2;
}

/// Whether the edges grow by equal ratios rather than by equal steps.
bool is_geometric(const Vector& edges);

/// -1 below the edges, and the number of bins from the last edge on or for NaN.
Index bin_at(const Vector& edges, double value);

struct TrueAxis {
  Vector edges{};  ///< With those of the flow bins.
  /// The bins for underflow and for overflow, at each end. They are fitted but not reported.
  Index flow_bins = 0;
  Index slices_per_bin = 1;
  /// The edges of the slices. In a wide bin they narrow towards its narrower neighbours.
  Vector cuts{};
  bool is_logarithmic = false;

  [[nodiscard]] Index bins() const { return edges.size() - 1; }
  [[nodiscard]] Index reported_bins() const { return bins() - 2 * flow_bins; }
  [[nodiscard]] Index slices() const { return bins() * slices_per_bin; }
  [[nodiscard]] Vector reported_edges() const {
    return edges.segment(flow_bins, reported_bins() + 1);
  }
  /// The value or its logarithm, whichever makes the bins more even.
  [[nodiscard]] double coordinate(double value) const;
  /// In that coordinate.
  [[nodiscard]] Vector slice_edges() const;
  /// A value beyond the flow bins falls in the outermost slice.
  [[nodiscard]] Index slice_at(double value) const;
};

/// The bins of one or more axes. The last axis varies fastest, among the bins and among the slices
/// of one bin. Those slices are numbered consecutively, from bin x `slices_per_bin` on.
struct BinGrid {
  std::vector<TrueAxis> axes{};
  bool has_edges = false;  ///< Otherwise the bins are just numbered.

  /// From the edges of the reported bins of each axis.
  static BinGrid between(const std::vector<Vector>& edges, Index flow_bins);
  static BinGrid numbered(Index reported_bins, Index flow_bins);

  [[nodiscard]] int dimensions() const { return count_of(axes); }
  [[nodiscard]] Index bins() const;
  [[nodiscard]] Index slices_per_bin() const;
  [[nodiscard]] Index slices() const { return bins() * slices_per_bin(); }
  /// Whether it is a flow bin on no axis.
  [[nodiscard]] bool is_reported(Index bin) const;
  [[nodiscard]] Items reported() const;
  /// The product of a reported bin's widths.
  [[nodiscard]] Vector volumes() const;
  /// The same for each slice, in the axes' coordinates.
  [[nodiscard]] Vector slice_volumes() const;

  /// Which of the axis's bins, or of its slices, this one of the grid lies in.
  [[nodiscard]] Index bin_along(int axis, Index bin) const;
  [[nodiscard]] Index slice_along(int axis, Index slice) const;
  /// For one value on each axis.
  [[nodiscard]] Index slice_at(std::span<const double> values) const;
};

}  // namespace ordq
