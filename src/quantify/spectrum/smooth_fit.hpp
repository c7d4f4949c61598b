#pragma once

#include "quantify/estimate.hpp"
#include "quantify/spectrum/folding.hpp"

namespace ordq {

/// An estimate of the true bins' counts, and what it depends on.
struct SpectrumFit {
  Vector counts{};
  Termination stop = Termination::kConverged;
  Matrix gain{};  ///< Bins x cells: the derivatives by the observed counts.
  /// The covariance that remains without any noise, as the prior has to fill in what the response
  /// blurs. It is empty for a method that does not know it.
  Matrix smoothing{};
};

/// The posterior under Poisson's likelihood and a `DensityPrior`. The marginal likelihood averages
/// over the prior's kind and strength, and over whether that adapts along the axis.
SpectrumFit fit_smooth_spectrum(const Folding& folding, const Vector& observed,
                                const Background& background);

}  // namespace ordq
