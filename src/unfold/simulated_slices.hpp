#pragma once

#include <optional>

#include "quantify/spectrum/smooth_constants.hpp"
#include "unfold/smearing.hpp"

namespace ordq {

/// A smooth description of a simulation, by slice of its grid. Beyond the edges it is extrapolated.
struct SimulatedSlices {
  Vector generated{};
  Vector efficiencies{};  ///< Apart from the events that are measured outside the cells.
  Vector observed{};
  std::optional<Smearing> smearing{};
  /// Whether the simulation fills only a region of several axes, such as a triangle. No trend
  /// describes that, so `generated` has its events as they are.
  bool is_irregular = false;

  SimulatedSlices(const Detector& detector, const SmoothConstants& constants);

  /// By cell, for one event of the slice. It needs the smearing.
  [[nodiscard]] Vector response_of(Index slice) const;
};

/// The cells in which a bin has events, and those events by slice.
struct SlicedColumn {
  Items cells{};
  Matrix events{};  ///< Those cells x the bin's slices.
};

/// Divides a bin's events as the smooth description would.
SlicedColumn split_column(const Detector& detector, const SimulatedSlices& simulated, int bin);

/// As the detector's list of events divides them.
SlicedColumn listed_column(const Detector& detector, int bin);

}  // namespace ordq
