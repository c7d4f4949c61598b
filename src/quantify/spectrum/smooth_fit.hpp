#pragma once

#include "quantify/spectrum/count_likelihood.hpp"
#include "quantify/spectrum/spectral_features.hpp"
#include "quantify/spectrum/spectrum_fit.hpp"

namespace ordq {

/// The method `smooth`. The log density is a smooth function plus a few features, and the estimate
/// averages over both by the evidence. Threads may share it.
class SmoothUnfolding {
 public:
  SmoothUnfolding(Folding folding, const SmoothConstants& constants);

  [[nodiscard]] const Folding& folding() const { return folding_; }

  [[nodiscard]] SpectrumFit fit(const Histogram<Vector>& observed,
                                const Background& background) const {
    return fit(observed, background, folding_.bin_sums());
  }
  /// The result is for these weighted sums of slices.
  [[nodiscard]] SpectrumFit fit(const Histogram<Vector>& observed, const Background& background,
                                const SparseRows& outputs) const;

 private:
  Folding folding_;
  SmoothConstants constants_;
  SliceLayout layout_;
  FeatureDictionary dictionary_;
};

}  // namespace ordq
