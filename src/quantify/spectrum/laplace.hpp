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

/// Poisson's likelihood of the counts in the cells. The background's size is profiled out. It keeps
/// references to its arguments.
class CountLikelihood {
 public:
  CountLikelihood(const Folding& folding, const Vector& observed, const Background& background);

  /// Tempers each cell by the response's noise at these log counts, as quasi-likelihood does.
  void allow_for_noise(const Vector& log_counts);

  /// By Fisher's scoring.
  [[nodiscard]] Laplace posterior(const DensityPrior::Normal& prior, Vector start) const;

  /// Cells x bins: how the expected counts follow the log counts, in standard deviations of the
  /// cells.
  [[nodiscard]] Matrix sensitivities(const Vector& log_counts) const;
  /// Takes derivatives by those standard deviations to derivatives by the observed counts.
  [[nodiscard]] Matrix per_count(const Matrix& derivatives, const Vector& log_counts) const;

 private:
  struct Expectation {
    Vector counts;
    double pull;                ///< Of the background.
    Vector inverse_deviations;  ///< 0 where the response never reaches.
  };
  [[nodiscard]] Expectation expect(const Vector& log_counts) const;
  /// Takes standardised changes of the cells, a column each, to those of independent variables.
  [[nodiscard]] Matrix whitened(Matrix changes, const Expectation& expected) const;

  const Folding& folding_;
  const Vector& observed_;
  const Background& background_;
  Vector reached_;  ///< 1 or 0.
  Vector weights_;
};

}  // namespace ordq
