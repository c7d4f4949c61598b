#pragma once

#include "unfold/detector.hpp"

namespace ordq {

/// A parametric model of the migrations, fitted to the response. Along each axis the measured value
/// is a mixture of two normal variables, whose centre and width vary smoothly with the true value.
/// It only supplies what the response cannot tell: the differences between a bin's slices, and the
/// response beyond the simulation's range.
class Smearing {
 public:
  /// Whether the detector's cells lie on known axes.
  static bool is_possible(const Detector& detector);

  /// `spectrum` has the simulation's events by slice, before they leave the range of the cells.
  Smearing(const Detector& detector, const Vector& spectrum);

  [[nodiscard]] Index cells() const { return count_of(cell_places_.front()); }
  /// That an event of the slice is measured in the cell.
  [[nodiscard]] double chance(Index cell, Index slice) const;
  /// By slice: that it is measured in any cell.
  [[nodiscard]] Vector containment() const;

  [[nodiscard]] Index cell_along(int axis, Index cell) const { return cell_places_[axis][cell]; }
  /// The cell of that axis in which most events from its lower or upper true edge are measured.
  [[nodiscard]] Index cell_at_edge(int axis, int side) const;

 private:
  const BinGrid* grid_;
  std::vector<Matrix> chances_;  ///< By axis: cells x slices.
  std::vector<Items> cell_places_;
  std::vector<Items> slice_places_;
};

}  // namespace ordq
