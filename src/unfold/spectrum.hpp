#pragma once

#include "core/params.hpp"
#include "infer/sample_estimate.hpp"

namespace ordq {

enum class SpectrumUnit : std::uint8_t { kShares, kCounts, kDensities };

/// The goodness of fit of the estimate, folded through the detector again.
struct Refolding {
  Vector observed{};  ///< These three are by cell.
  Vector expected{};
  Vector residuals{};  ///< Deviance residuals, which are about standard normal.
  /// The degrees of freedom: the fitted cells with at least half an event, observed or expected.
  Index cells = 0;

  [[nodiscard]] double chi_square() const { return residuals.squaredNorm(); }
  /// Whether the p-value of the chi-square is below 0.001.
  [[nodiscard]] bool is_rejected() const;
};

/// A closure test's result by bin. Both are empty without toy experiments.
struct Closure {
  Vector bias{};  ///< Relative to the truth.
  Vector coverage{};
};

/// A theory, folded through the detector and compared with the observed counts.
struct TheoryTest {
  std::string name{};
  Vector counts{};  ///< By reported bin.
  Vector folded{};  ///< By cell, with the background.
  double chi_square = 0;
  Index freedom = 0;
  double p_value = 1;
};

/// How a systematic source moves the counts.
struct VariationShift {
  std::string name{};
  Vector up{};
  Vector down{};  ///< Empty unless the source is a pair.
};

/// The unfolding of one sample, on the reported bins.
struct Spectrum {
  SampleEstimate sample{};  ///< It has the distribution of the shares.
  Distribution counts{};
  Refolding refolding{};
  Params chosen{};          ///< The regularisation parameter, if it is automatic.
  bool omits_bias = false;  ///< Whether the errors are only statistical, without that of smoothing.
  std::vector<VariationShift> shifts{};
  std::vector<TheoryTest> theories{};
  Closure closure{};

  /// Only densities need the bins' `volumes`.
  [[nodiscard]] Distribution in(SpectrumUnit unit, const Vector& volumes) const;
};

Matrix total_covariance(const std::vector<VarianceSource>& sources);

/// Sets the sources, their shares of the variance, and the normal approximation with their sum.
void set_sources(Distribution& distribution, std::vector<VarianceSource> sources);

}  // namespace ordq
