#pragma once

#include "numeric/simplex_normal.hpp"
#include "quantify/method.hpp"

namespace ordq::bayes {

/// `temper` and `smoothness`.
ParamTable posterior_params();

/// The posterior of a sample's own shares p, given its mean row q. Threads may share it.
///
/// q - Mp is a difference of means, and so about normal. With S_j the covariance of the rows of
/// class j, and L_j its labelled items, the sample and the labelled set give it the covariance
///   V = sum_j (p_j / N + p_j^2 / L_j) S_j.
/// So the posteriors need not be right, only alike in both. The prior is Dirichlet's uniform one,
/// times a normal density for the second differences.
class Posterior {
 public:
  Posterior(const Params& params, const Response& response);

  [[nodiscard]] SimplexMoments operator()(const Vector& mean_row, double size) const;

 private:
  /// With V for shares of these means and mean squares.
  [[nodiscard]] SimplexMoments solve(const Vector& mean_row, double size, const Vector& shares,
                                     const Vector& squares) const;

  double temper_;
  Matrix prior_precision_;
  Matrix response_;
  Vector class_sizes_;
  Matrix covariances_;  ///< A row for each class, with S_j row after row.
};

/// The least share of a sample of this size: a count of 0 stands for all within half an item of it.
inline double least_share(double size) { return -0.5 / size; }

}  // namespace ordq::bayes
