#pragma once

// Whether a simulation leaves a bin or a slice empty by chance.

#include "unfold/detector.hpp"

namespace ordq {

/// A simulation's events as if they had no weights. Flow bins have none.
struct EffectiveEvents {
  Vector observed;  ///< By bin.
  Vector weights;   ///< By bin: that of one such event.

  /// The detector must be a simulation with squared weights.
  explicit EffectiveEvents(const Detector& detector);
  static bool exist(const Detector& detector);

  /// What the two bins on some side of this one lead one to expect in it, at most.
  [[nodiscard]] double expected_from_neighbours(const BinGrid& grid, int bin) const;
};

/// Whether there are several axes, and empty bins beside well-filled ones.
bool fills_only_a_region(const Detector& detector);

/// The reported slices that have no listed event although the `trend` gives them many.
struct EmptySlices {
  Items slices{};
  /// Whether most bins have some, as when the true values are multiplicities.
  bool are_usual = false;

  EmptySlices(const Detector& detector, const Vector& trend);
};

}  // namespace ordq
