#pragma once

#include "infer/findings.hpp"

namespace ordq {

enum class SpectrumUnit : std::uint8_t { kShares, kCounts, kDensities };

struct CovariancePart {
  std::string name;
  Matrix covariance;
};

/// How the estimate, folded again, compares with the observed counts.
struct Refolding {
  Vector observed{};  ///< These three are by cell.
  Vector expected{};
  Vector residuals{};  ///< Signed roots of the deviances, so about standard normal.

  [[nodiscard]] double chi_square() const { return residuals.squaredNorm(); }
  /// Those in which an event is seen or likely.
  [[nodiscard]] Index cells() const;
  /// Whether chance would give such a chi-square less than once in 1,000 times.
  [[nodiscard]] bool misses() const;
};

/// By bin; both are empty without toys.
struct Closure {
  Vector bias{};  ///< Relative to the truth.
  Vector coverage{};
};

/// What an unfolding says of one sample.
struct Spectrum {
  SampleEstimate sample{};
  Values counts{};
  std::vector<CovariancePart> parts{};  ///< Of the counts, if they were asked for.
  Refolding refolding{};
  Params chosen{};  ///< The strength, if it is automatic.
  Closure closure{};

  /// Only densities need the `edges`.
  [[nodiscard]] Values values_in(SpectrumUnit unit, const Vector& edges) const;
  /// Their sum, named `total`, and then the parts.
  [[nodiscard]] std::vector<CovariancePart> covariances_in(SpectrumUnit unit,
                                                           const Vector& edges) const;
};

Matrix sum_of(const std::vector<CovariancePart>& parts);

}  // namespace ordq
