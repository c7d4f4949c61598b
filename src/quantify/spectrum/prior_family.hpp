#pragma once

#include "quantify/spectrum/laplace.hpp"

namespace ordq {

/// One term of the Bayesian model average.
struct WeightedPosterior {
  Laplace posterior;
  double log_scale;  ///< The logarithm of the innovations' common standard deviation.
  double log_weight;
};

/// The posteriors under one kind of prior, at all strengths that the data support. It keeps a
/// reference to the likelihood.
class PriorFamily {
 public:
  /// With the same strength along the whole axis.
  PriorFamily(const CountLikelihood& likelihood, DensityPrior prior, Vector start);

  /// Adds priors whose strength adapts along the axis.
  void add_adapted();

  [[nodiscard]] const std::vector<WeightedPosterior>& members() const { return members_; }
  [[nodiscard]] const WeightedPosterior& best() const;

  /// The log counts under a weaker prior wherever the spectrum is curved.
  [[nodiscard]] Vector undersmoothed(const Vector& log_counts) const;

 private:
  /// Adds members on a grid of log factors on the scales, from 0 towards `lowest` and `highest`,
  /// until the evidence is negligible.
  void scan_strengths(double lowest, double highest, double log_odds);
  /// Of these log counts, in the units of `scales_`.
  [[nodiscard]] Vector squared_innovations(const DensityPrior::Normal& normal,
                                           const Vector& log_counts) const;

  const CountLikelihood& likelihood_;
  DensityPrior prior_;
  Vector mode_;
  Vector scales_;
  double log_scale_ = 0;
  std::vector<WeightedPosterior> members_;
};

}  // namespace ordq
