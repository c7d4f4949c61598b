#pragma once

#include "quantify/bayes/likelihood.hpp"

namespace ordq::bayes {

/// What is left of a sample's mean, once the best mix of the classes is taken from it.
///
/// If the sample's population is a random reweighting of the labelled one, of variance delta^2
/// (Jeong and Rothenhäusler), then `chi_square` / `freedom` is about 1 + delta^2 / `noise`.
struct Residual {
  double chi_square = 0;
  double freedom = 0;  ///< Near 0 where a change of shares can explain anything.
  double noise = 1;    ///< The variance of a whitened mean without drift: 1/N + sum p_j^2 / L_j.

  /// The estimate of delta, in standard deviations within the classes, if there is any evidence.
  [[nodiscard]] std::optional<double> drift() const;
  /// Whether delta is at least 0.1, and chance cannot account for it.
  [[nodiscard]] bool is_large() const;
  /// The estimate of delta^2, plus its standard error without drift.
  [[nodiscard]] double plausible_variance() const;
};

/// About the variance of a share under Dirichlet's uniform distribution.
inline double uniform_share_variance(Index classes) {
  return 1 / static_cast<double>(classes * classes);
}

/// Measures drift without labels, along the represented rows and the probes. Threads may share it.
class DriftMeter {
 public:
  explicit DriftMeter(const Response& response);

  /// `mean_row` ends in the mean probes. The shares may move from `shares.means` with this prior
  /// variance each; with 0, a change of shares counts as drift too.
  [[nodiscard]] Residual operator()(const Vector& mean_row, double size, const ShareMoments& shares,
                                    double share_variance) const;

 private:
  Matrix whitening_;      ///< Of the represented rows.
  ClassMoments moments_;  ///< Of the whitened rows, and then the probes.
  Vector effective_sizes_;
};

}  // namespace ordq::bayes
