#pragma once

#include "quantify/spectrum/folding.hpp"

namespace ordq {

/// A normal prior on the logarithms of the bins' counts. The log density is a straight line, which
/// is all but free, plus a smooth deviation that is made of independent *innovations* along the
/// axis.
class DensityPrior {
 public:
  struct Normal {
    Vector mean;  ///< Its level is arbitrary.
    /// The precision is root' root. The rows give the standardised innovations, and then the slope.
    Matrix root;
    Vector variances;  ///< Of those innovations: 1, less what the line and any open ends absorb.
    double log_determinant;  ///< Of the root, once the first bin is fixed.
  };

  /// The innovations are second differences. `axis` is the bins in the coordinate along which the
  /// line runs. `rough_fit` has log counts, which tell the slopes within the bins.
  static DensityPrior with_wandering_slope(const Binning& axis, const Vector& rough_fit);
  /// The deviation is a Gaussian process, whose correlation length is this share of the axis.
  static DensityPrior with_bumps(const Binning& axis, const Vector& rough_fit, double length);

  [[nodiscard]] Index innovations() const { return innovations_.rows(); }
  /// With this standard deviation for each innovation; 1 is usual.
  [[nodiscard]] Normal with(const Vector& deviations) const;

 private:
  DensityPrior(const Binning& axis, const Vector& rough_fit);

  Vector places_;       ///< The bins' middles, from 0 to 1.
  Vector centre_;       ///< The log counts of a flat density.
  Matrix innovations_;  ///< Takes the log density to them.
  double log_determinant_ = 0;
  bool has_open_ends_;
};

}  // namespace ordq
