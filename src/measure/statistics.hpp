#pragma once

#include <span>

namespace ordq {

struct Summary {
  double mean;
  double deviation;  ///< The standard deviation, dividing by the count less one.
};

/// NaN where there are too few values.
Summary summarise(std::span<const double> values);

struct SignedRankTest {
  int nonzero;    ///< The differences that count.
  double w_plus;  ///< The sum of the ranks of the positive ones.
  bool exact;
  double p_value;
};

/// Wilcoxon's paired, two-sided test of `a - b`. Zero differences are dropped and ties share their
/// mean rank. Up to 50 differences it is exact, ties included; above, it is the normal
/// approximation with the corrections for ties and continuity.
SignedRankTest wilcoxon(std::span<const double> a, std::span<const double> b);

/// A method differs from the best one if its p-value is below this.
inline constexpr double kSignificanceLevel = 0.01;

}  // namespace ordq
