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

  [[nodiscard]] double chi_square() const { return residuals.squaredNorm(); }
  /// The degrees of freedom: the cells with at least half an event, observed or expected.
  [[nodiscard]] Index cells() const;
  /// Whether the p-value of the chi-square is below 0.001.
  [[nodiscard]] bool is_rejected() const;
};

/// A closure test's result by bin. Both are empty without toy experiments.
struct Closure {
  Vector bias{};  ///< Relative to the truth.
  Vector coverage{};
};

/// The unfolding of one sample, on the reported bins.
struct Spectrum {
  SampleEstimate sample{};  ///< It has the distribution of the shares.
  Distribution counts{};
  Refolding refolding{};
  Params chosen{};  ///< The regularisation parameter, if it is automatic.
  Closure closure{};

  /// Only densities need the `edges`.
  [[nodiscard]] Distribution in(SpectrumUnit unit, const Vector& edges) const;
};

Matrix total_covariance(const std::vector<VarianceSource>& sources);

/// Sets the sources, their shares of the variance, and the normal approximation with their sum.
void set_sources(Distribution& distribution, std::vector<VarianceSource> sources);

}  // namespace ordq
