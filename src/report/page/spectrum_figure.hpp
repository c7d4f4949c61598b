#pragma once

#include "figure/figure.hpp"
#include "report/spectra.hpp"

namespace ordq {

/// The first spectrum with its intervals, its correlations, its refolding and the residuals of
/// that, and any theories. The spectrum must have intervals for its counts, and their covariance.
figure::Figure spectrum_figure(const SpectrumTable& table);

}  // namespace ordq
