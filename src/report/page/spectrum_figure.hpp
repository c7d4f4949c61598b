#pragma once

#include "figure/figure.hpp"
#include "unfold/inputs.hpp"
#include "unfold/spectrum.hpp"

namespace ordq {

/// The spectrum with its intervals, its correlations, its refolding and the residuals of that.
/// The spectrum must have intervals for its counts, and their covariance.
figure::Figure spectrum_figure(const UnfoldingInputs& inputs, const Spectrum& spectrum);

}  // namespace ordq
