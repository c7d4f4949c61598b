#pragma once

// How the events of true bins become counts in observed cells.

#include "core/random.hpp"
#include "core/types.hpp"

namespace ordq {

/// Intervals on one axis, ascending. There may be gaps between them.
struct Binning {
  Vector low{};
  Vector high{};
  bool has_open_ends = false;  ///< Whether the first and the last also hold all beyond them.

  [[nodiscard]] Index size() const { return low.size(); }
  [[nodiscard]] Vector widths() const { return high - low; }
};

Binning bins_between(const Vector& edges);
/// From 0 on, with a width of 1.
Binning unit_bins(Index count);

/// The sampling error of a response, each of whose columns is a histogram divided by its total.
struct ResponseNoise {
  Matrix fractions{};  ///< Cells x bins. All are empty if the response is exact.
  /// The sums of squared weights, by entry and by column, over the column's total squared.
  Matrix variances{};
  Vector total_variances{};
  Vector factors{};  ///< By bin, and without error: response = fractions x factor.

  /// Of each cell's expected count, given these true counts.
  [[nodiscard]] Vector cell_variances(const Vector& truth) const;
  /// The covariance of `gain` times the expected counts.
  [[nodiscard]] Matrix propagated(const Matrix& gain, const Vector& truth) const;
  /// A random error of the expected counts.
  [[nodiscard]] Vector draw(const Vector& truth, Rng& rng) const;
};

struct Folding {
  Matrix response{};  ///< Cells x bins: the expected counts per true event. No column is all 0.
  ResponseNoise noise{};
  Binning bins{};

  /// For each cell 1 if any bin reaches it, and otherwise 0.
  [[nodiscard]] Vector reached() const {
    return (response.rowwise().sum().array() > 0).cast<double>();
  }
  /// The cells' weights in the quasi-likelihood: mean / variance of the count, where the response's
  /// error adds to Poisson's variance. A cell that no bin reaches has 0.
  [[nodiscard]] Vector cell_weights(const Vector& truth, const Vector& background) const;
};

/// The expected counts that do not come from the true bins.
struct Background {
  Vector counts{};
  Vector error{};  ///< One standard deviation of its normalisation. It may be empty.

  /// The profiled nuisance parameter of the normalisation, in standard deviations. `expected`
  /// includes `counts`, and `weights` are the `cell_weights`.
  [[nodiscard]] double pull(const Vector& observed, const Vector& expected,
                            const Vector& weights) const;
};

/// For each cell 2 (mu - n + n ln(n / mu)), which is about (n - mu)^2 / mu.
Vector deviances(const Vector& observed, const Vector& expected);

/// Expected counts are at least this, so that one can divide by them.
inline constexpr double kLeastExpected = 1e-100;

}  // namespace ordq
