#pragma once

#include "quantify/estimate.hpp"
#include "quantify/spectrum/folding.hpp"

namespace ordq {

/// An estimate of the true bins' counts, with what error propagation needs.
struct SpectrumFit {
  Vector counts{};
  Termination stop = Termination::kConverged;
  Matrix gain{};  ///< Bins x cells: the Jacobian G by the observed counts.
  /// The covariance of the smoothing error: the posterior's, less the part from the counts' noise.
  /// Empty for a classical method.
  Matrix smoothing{};
};

/// The posterior under Poisson's likelihood and a `DensityPrior`. The marginal likelihood averages
/// over the prior's kind and strength, and over whether that adapts along the axis.
SpectrumFit fit_smooth_spectrum(const Folding& folding, const Vector& observed,
                                const Background& background);

}  // namespace ordq
