#pragma once

#include "numeric/decompositions.hpp"
#include "quantify/spectrum/density_prior.hpp"

namespace ordq {

/// Laplace's approximation of the posterior of the log counts, under one prior.
struct Laplace {
  Vector mode;
  Vector linearised_at;  ///< The last iterate before the mode, where the precision was formed.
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

  /// Makes it a quasi-likelihood, with the response's error at these log counts.
  void add_overdispersion(const Vector& log_counts);

  /// By Fisher's scoring.
  [[nodiscard]] Laplace posterior(const DensityPrior::Normal& prior, Vector start) const;

  /// Cells x bins: the Jacobian J of the whitened expected counts by the log counts. J'J is the
  /// Fisher information.
  [[nodiscard]] Matrix sensitivities(const Vector& log_counts) const;
  /// Converts derivatives by the whitened counts to derivatives by the observed ones.
  [[nodiscard]] Matrix per_count(const Matrix& derivatives, const Vector& log_counts) const;

 private:
  struct Expectation {
    Vector counts;
    double pull;                ///< Of the background.
    Vector inverse_deviations;  ///< 0 where the response never reaches.
  };
  [[nodiscard]] Expectation expect(const Vector& log_counts) const;
  /// Removes from each column the correlation of the cells that the background's error causes.
  [[nodiscard]] Matrix whitened(Matrix changes, const Expectation& expected) const;

  const Folding& folding_;
  const Vector& observed_;
  const Background& background_;
  Vector weights_;
};

}  // namespace ordq
