#pragma once

#include "quantify/spectrum/slice_layout.hpp"

namespace ordq {

/// The standard deviation of a trend's change in log density over an axis. It is meant to be vague.
inline constexpr double kTrendDeviation = 30;

/// The functions that add up to the smooth part of a log density: a plane, cosines along each axis,
/// and products of those. Their coefficients are independent normal variables.
struct SmoothBasis {
  Matrix columns{};  ///< Slices x functions. The first is constant.
  /// By function. Those of a group have its *amplitude* as their standard deviation: there is one
  /// group for each axis, and one for their interactions. Those of group -1 have 1.
  Labels groups{};
  int group_count = 0;
  /// Whether it can give every bin any count. Otherwise the last group lacks its finest functions.
  bool is_complete = true;

  /// The last group has at most `terms` functions along each axis. The k-th cosine has the height
  /// k^-`decay`, so that a decay of 2 gives an integrated random walk.
  SmoothBasis(const Folding& folding, const SliceLayout& layout, Index terms, double decay);
};

}  // namespace ordq
