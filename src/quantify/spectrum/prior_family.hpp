#pragma once

#include "quantify/spectrum/laplace.hpp"

namespace ordq {

/// One term of the average over priors.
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

  /// The log counts under a prior that is freer wherever the spectrum bends.
  [[nodiscard]] Vector undersmoothed(const Vector& log_counts) const;

 private:
  /// Scales the present deviations up and down, within these logarithms, until the weight is
  /// negligible.
  void scan_strengths(double lowest, double highest, double log_odds);
  /// Of these log counts, in the units of `deviations_`.
  [[nodiscard]] Vector squared_innovations(const DensityPrior::Normal& normal,
                                           const Vector& log_counts) const;

  const CountLikelihood& likelihood_;
  DensityPrior prior_;
  Vector mode_;
  Vector deviations_;
  double log_scale_ = 0;
  std::vector<WeightedPosterior> members_;
};

}  // namespace ordq
