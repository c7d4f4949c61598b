#pragma once

// Intervals for the counts of a spectrum, and for their shares.

#include "quantify/spectrum/folding.hpp"

namespace ordq {

/// How far an interval reaches on each side of an estimate.
struct Margins {
  Vector below{};
  Vector above{};

  /// Adds independent errors in quadrature.
  void widen(const Vector& distances);
};

/// For positive counts with these variances. The lower end is that of a gamma variable. The upper
/// one is that of a log-normal one, but allows at least one observed event, and at most what the
/// cells could hold of that bin alone.
Margins skewed_margins(const Vector& counts, const Vector& variances, const Folding& folding,
                       const Vector& observed, const Background& background, double level);

/// The derivatives of the shares by the counts.
Matrix share_derivatives(const Vector& counts);

/// A share is at its lowest when its own count is low and the others are high. The counts'
/// covariance gives just their correlations.
Margins margins_of_shares(const Vector& counts, const Margins& margins, const Matrix& covariance);

/// A variable without variance is uncorrelated with the others.
Matrix correlations_of(const Matrix& covariance);

}  // namespace ordq
