#pragma once

#include "quantify/representation.hpp"

namespace ordq::bayes {

/// The first two moments of the shares, on which the noise of a mean row depends.
struct ShareMoments {
  Vector means;
  Vector squares;  ///< The mean of each share's square.

  /// Those of shares that are about as uncertain as they are large.
  static ShareMoments vaguely(const Vector& shares) {
    return {.means = shares, .squares = 2 * shares.cwiseAbs2()};
  }
};

/// The likelihood of a sample's own shares p, given its mean row q. Threads may share it.
///
/// q - Mp is a difference of means, and so about normal. With S_j the covariance of the rows of
/// class j, and L_j its effective number of labelled items, the sample and the labelled set give it
/// the covariance
///   V = sum_j (p_j / N + p_j^2 / L_j) S_j.
/// So the posteriors need not be calibrated, only identically distributed within each class in both
/// sets.
class Likelihood {
 public:
  /// Each S_j is shrunk towards the mean of all, as if it had `pooled_items` more items from there.
  Likelihood(const Response& response, double temper, double pooled_items = 0);

  /// A, such that the likelihood is exp(-p'Ap / 2) on the simplex. Probes that follow the mean row
  /// take no part.
  [[nodiscard]] Matrix precision(const Vector& mean_row, double size,
                                 const ShareMoments& shares) const;
  /// The part of A that the labelled set's error causes. A posterior whose covariance is C takes on
  /// that error with the covariance C times this times C.
  [[nodiscard]] Matrix labelled_precision(const Vector& mean_row, double size,
                                          const ShareMoments& shares) const;
  /// The sum of `weights[j]` S_j, tempered.
  [[nodiscard]] Matrix covariance(const Vector& weights) const;
  /// The sum of p_j^2 / L_j, which is to the labelled set what 1 / N is to the sample.
  [[nodiscard]] double labelled_noise(const ShareMoments& shares) const {
    return shares.squares.cwiseQuotient(effective_sizes_).sum();
  }

 private:
  /// The inverse of a root of V.
  [[nodiscard]] Matrix whitening(double size, const ShareMoments& shares) const;
  [[nodiscard]] Matrix gaps(const Vector& mean_row) const;

  double temper_;
  Matrix response_;
  Vector effective_sizes_;
  Matrix covariances_;  ///< A row for each class, with S_j row after row.
};

/// The least share of a sample of this size: a count of 0 stands for all within half an item of it.
inline double least_share(double size) { return -0.5 / size; }

}  // namespace ordq::bayes
