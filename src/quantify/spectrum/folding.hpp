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
  /// Of the sums behind the fractions, and behind each total, in units of that total squared.
  Matrix variances{};
  Vector total_variances{};
  Vector factors{};  ///< Exact, by bin: they take the fractions to the response.

  /// Of each cell's expected count, given these true counts.
  [[nodiscard]] Vector cell_variances(const Vector& truth) const;
  /// Of `gain` times the expected counts.
  [[nodiscard]] Matrix covariance_after(const Matrix& gain, const Vector& truth) const;
  /// A random error of the expected counts.
  [[nodiscard]] Vector draw(const Vector& truth, Rng& rng) const;
};

struct Folding {
  Matrix response{};  ///< Cells x bins: the counts to expect from one event. No column is all 0.
  ResponseNoise noise{};
  Binning bins{};

  /// For each cell 1 if any bin reaches it, and otherwise 0.
  [[nodiscard]] Vector reached() const {
    return (response.rowwise().sum().array() > 0).cast<double>();
  }
  /// For each cell, its count's variance over its mean: 1, plus the response's noise.
  [[nodiscard]] Vector dispersions(const Vector& truth, const Vector& background) const;
};

/// The counts that other causes add to the cells.
struct Background {
  Vector counts{};
  Vector error{};  ///< One standard deviation, in all cells at once. It may be empty.

  /// The most likely number of those deviations. `expected` includes `counts`, and `weights` are
  /// the cells' powers in the likelihood.
  [[nodiscard]] double pull(const Vector& observed, const Vector& expected,
                            const Vector& weights) const;
};

/// For each cell 2 (mu - n + n ln(n / mu)), which is about (n - mu)^2 / mu.
Vector deviances(const Vector& observed, const Vector& expected);

/// Expected counts are at least this, so that one can divide by them.
inline constexpr double kLeastExpected = 1e-100;

}  // namespace ordq
