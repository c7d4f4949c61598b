#pragma once

#include "infer/interval.hpp"
#include "infer/recipe.hpp"

namespace ordq {

/// A detector, as physicists describe it.
struct Detector {
  Matrix response{};  ///< Counts: a row per observed cell, and a column per class, none all zero.
  Vector efficiencies{};  ///< By class: the chance to be observed at all.
  Vector background{};    ///< By cell: the counts to expect from other causes.
  Vector prior{};  ///< By class: where IBU starts. Empty for equal shares of what is observed.
};

/// Estimates the classes behind counts in cells. Threads may share it.
class Unfolder {
 public:
  /// The method must count labels, and adjust them.
  Unfolder(Detector detector, const Method& method, const Params& params);

  /// The counts that are left to unfold: without the background, and in the cells that the
  /// response reaches.
  [[nodiscard]] Vector signal(const Vector& counts) const;

  /// The signal must not be empty. An interval redraws the counts as Poisson's, allows for
  /// cells with few counts as `set_interval` says, and takes the detector as exact.
  [[nodiscard]] SampleEstimate unfold(const Vector& counts, bool with_interval, int threads) const;

 private:
  [[nodiscard]] Estimate solve(const Vector& counts) const;

  Detector detector_;
  Vector reached_;       ///< 1 or 0 for each cell.
  Items typical_cells_;  ///< By class.
  Solver solver_;
};

}  // namespace ordq
