#pragma once

#include "core/types.hpp"

namespace ordq::bayes {

/// A normal distribution of the shares, by its marginals.
struct NormalShares {
  Vector mean;
  Vector variances;
};

/// The posteriors of the shares under a family of normal priors and likelihoods.
///
/// The prior has the mean `centre`, and the covariance `spread` (diag a - aa'), which is that of a
/// mean of 1 / `spread` items with the shares a. The likelihood is exp(-p'Ap / 2 `inflation`). One
/// eigendecomposition serves all spreads and inflations.
class NormalUpdate {
 public:
  NormalUpdate(const Matrix& precision, const Vector& centre, const Vector& a);

  /// The log marginal likelihood, up to a constant that depends on A alone.
  [[nodiscard]] double log_evidence(double spread, double inflation) const;
  /// The mean is clipped to the simplex.
  [[nodiscard]] NormalShares posterior(double spread, double inflation) const;
  /// The variances of that posterior along the axes, which all posteriors share.
  [[nodiscard]] Vector axis_variances(double spread, double inflation) const;
  [[nodiscard]] Matrix covariance(const Vector& axis_variances) const;

 private:
  Vector centre_;
  Matrix axes_;        ///< Columns that make both the prior and the likelihood diagonal.
  Vector precisions_;  ///< Of the likelihood along each.
  Vector slopes_;      ///< Of the log likelihood along each, at the centre.
};

}  // namespace ordq::bayes
