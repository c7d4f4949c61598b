#pragma once

#include "numeric/decompositions.hpp"
#include "quantify/spectrum/density_prior.hpp"

namespace ordq {

/// Laplace's approximation of the posterior of the log counts, under one prior.
struct Laplace {
  Vector mode;
  Vector last_start;  ///< Of the step that led to the mode. The precision was formed there.
  Cholesky precision;
  double log_evidence;  ///< Up to a constant of the likelihood.
  bool converged;

  [[nodiscard]] Matrix covariance() const;
};

/// Poisson's likelihood of the counts in the cells. It keeps references to its arguments.
class CountLikelihood {
 public:
  CountLikelihood(const Folding& folding, const Vector& observed, const Vector& background);

  /// Tempers each cell by the response's noise at these log counts, as quasi-likelihood does.
  void allow_for_noise(const Vector& log_counts);

  /// By Fisher's scoring.
  [[nodiscard]] Laplace posterior(const DensityPrior::Normal& prior, Vector start) const;

  /// One over the standard deviation of each cell's count; 0 where the response never reaches.
  [[nodiscard]] Vector inverse_deviations(const Vector& log_counts) const;
  /// Cells x bins: how the expected counts follow the log counts, in those standard deviations.
  [[nodiscard]] Matrix sensitivities(const Vector& log_counts) const;

 private:
  [[nodiscard]] Vector expected(const Vector& log_counts) const;

  const Folding& folding_;
  const Vector& observed_;
  const Vector& background_;
  Vector reached_;  ///< 1 or 0.
  Vector weights_;
};

}  // namespace ordq
