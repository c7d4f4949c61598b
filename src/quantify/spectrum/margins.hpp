#pragma once

// Asymmetric intervals for the counts of a spectrum, and for their shares.

#include "quantify/distribution.hpp"
#include "quantify/spectrum/count_likelihood.hpp"

namespace ordq {

/// The margins of error: how far the intervals reach on each side of the estimates.
struct Margins {
  Vector below{};
  Vector above{};

  /// With independent normal errors of these variances added in quadrature.
  [[nodiscard]] Margins widened(const Vector& variances, double level) const;
};
using MarginsAtLevel = std::function<Margins(double level)>;

/// For positive counts with these variances and `Folding::contributions`. The lower end is a normal
/// quantile, so that an empty bin's interval reaches 0. The upper end is a log-normal one, but
/// allows at least one observed event, and at most the count at which a likelihood-ratio test would
/// reject this bin's events alone.
Margins skewed_margins(const Vector& counts, const Vector& variances, const Matrix& contributions,
                       const CountLikelihood& likelihood, double level);

Interval count_intervals(const Vector& counts, const Margins& margins);

/// By the delta method with asymmetric errors: a share is lowest when its own count is low and the
/// others are high. Only the correlations are taken from the counts' covariance.
Interval share_intervals(const Vector& counts, const Margins& margins, const Matrix& covariance);

/// The Jacobian of counts / sum(counts).
Matrix share_derivatives(const Vector& counts);

/// A variable without variance is uncorrelated with the others.
Matrix correlations_of(const Matrix& covariance);

}  // namespace ordq
