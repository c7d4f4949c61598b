#pragma once

#include "quantify/spectrum/folding.hpp"

namespace ordq {

/// A normal prior on the logarithms of the bins' counts. The log density is a straight line, with a
/// vague prior, plus a smooth deviation that is made of independent *innovations* along the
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
  /// line runs. `pilot_fit` has the log counts of a pilot fit, for the slopes within the bins.
  static DensityPrior integrated_random_walk(const Binning& axis, const Vector& pilot_fit);
  /// The deviation is a Gaussian process, whose correlation length is this share of the axis.
  static DensityPrior gaussian_process(const Binning& axis, const Vector& pilot_fit, double length);

  [[nodiscard]] Index innovations() const { return innovations_.rows(); }
  /// With these factors on the standard deviations of the innovations.
  [[nodiscard]] Normal with(const Vector& scales) const;

 private:
  DensityPrior(const Binning& axis, const Vector& pilot_fit);

  Vector positions_;        ///< The bins' middles, from 0 to 1.
  Vector flat_log_counts_;  ///< The log counts of a flat density.
  Matrix innovations_;      ///< Maps the log density to the innovations.
  double log_determinant_ = 0;
  bool has_open_ends_;
};

}  // namespace ordq
