#include "unfold/interpolation.hpp"

#include <algorithm>

#include "quantify/spectrum/smooth_fit.hpp"

namespace ordq {

Folding BinnedSpectrum::folding() const {
  const Items reported = grid.reported();
  Matrix identity = Matrix::Zero(count_of(reported), count_of(bins));
  for (Index column = 0; const int bin : bins) {
    const auto found = std::ranges::lower_bound(reported, bin);
    if (found != reported.end() && *found == bin) identity(found - reported.begin(), column) = 1;
    ++column;
  }
  Folding folding = Folding::of_whole_bins(grid, bins, std::move(identity));
  folding.measure = measure;
  return folding;
}

SpectrumFit interpolated(const BinnedSpectrum& binned, const SmoothConstants& constants,
                         const SparseRows& outputs) {
  return SmoothUnfolding(binned.folding(), constants)
      .fit(binned.counts, {.counts = Vector::Zero(binned.counts.sums.size())}, outputs);
}

}  // namespace ordq
