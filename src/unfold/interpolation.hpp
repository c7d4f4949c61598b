#pragma once

#include "quantify/spectrum/folding.hpp"
#include "quantify/spectrum/smooth_constants.hpp"
#include "quantify/spectrum/spectrum_fit.hpp"

namespace ordq {

/// A histogram on the reported bins of a grid.
struct BinnedSpectrum {
  const BinGrid& grid;
  Items bins;                ///< Those whose slices are wanted.
  Histogram<Vector> counts;  ///< By reported bin.
  Vector measure{};          ///< As in `Folding`.

  /// Its cells are the reported bins.
  [[nodiscard]] Folding folding() const;
};

/// The spectrum within the bins and beyond the edges, as `smooth` fits it to the histogram. The
/// result's counts and covariance are of the `outputs`.
SpectrumFit interpolated(const BinnedSpectrum& binned, const SmoothConstants& constants,
                         const SparseRows& outputs = {});

}  // namespace ordq
