#pragma once

// The prior of `shift=auto`, on a grid of two variances. docs/statistics.md names the data that
// shaped its constants.

#include "quantify/bayes/drift.hpp"

namespace ordq::bayes {

/// One hypothesis on how far the classes' mean rows have drifted, with the shares' prior under it.
struct DriftLevel {
  /// s: the mean rows vary as if a further mean of 1 / s items were added to them.
  double drift;
  /// The shares lie about the training shares, like those of 1 / `spreads[i]` items. After the last
  /// of these comes Dirichlet's uniform distribution.
  Vector spreads;
  Vector log_chances;
  /// Drift in the meaning of the labels shows in no feature. It multiplies the posterior variance.
  double unseen_factor;
};

class DriftPrior {
 public:
  /// These multiply the expected drift of the rows, and the expected spread of the shares.
  DriftPrior(double drift_scale, double spread_scale);

  [[nodiscard]] const std::vector<DriftLevel>& levels() const { return levels_; }
  /// The chance of each level, given the drift that the sample shows in other directions.
  [[nodiscard]] Vector level_chances(const Residual& residual) const;

 private:
  std::vector<DriftLevel> levels_;
  Matrix transfer_;  ///< The chance of each level s (rows), given each delta^2 (columns).
};

}  // namespace ordq::bayes
