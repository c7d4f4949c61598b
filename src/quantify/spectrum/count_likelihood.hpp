#pragma once

#include "quantify/spectrum/folding.hpp"

namespace ordq {

/// By cell: the variance per count, sum(w^2) / sum(w). A cell with few events is pooled with its
/// neighbours. It is 0 if the counts have no squares.
Vector dispersions_of(const Histogram<Vector>& counts);

/// A quasi-likelihood of the counts in the cells: (count + shift) x weight is a Poisson variable.
/// The weights allow for weighted events (Bohm and Zech, 2014) and for the response's error. The
/// shifts allow for the error of a measured background, and for weights that cancel.
class CountLikelihood {
 public:
  /// The variances are those for a first estimate of the `signal` in each cell. Cells that are not
  /// `reached` do not count.
  CountLikelihood(const Histogram<Vector>& observed, Background background, const Vector& reached,
                  const Vector& signal, const Vector& response_variances);
  /// The first estimate is these true counts by slice.
  CountLikelihood(const Histogram<Vector>& observed, Background background, const Folding& folding,
                  const Vector& slices);

  [[nodiscard]] const Vector& observed() const { return observed_; }
  [[nodiscard]] const Background& background() const { return background_; }
  [[nodiscard]] const Vector& dispersions() const { return dispersions_; }
  /// Of the background's estimate.
  [[nodiscard]] const Vector& background_variances() const { return background_variances_; }

  /// Of the observed counts, if these are expected.
  [[nodiscard]] Vector count_variances(const Vector& expected) const;
  /// By cell: about (observed - expected)^2 / variance, with all sources of variance.
  [[nodiscard]] Vector deviances(const Vector& expected) const;
  /// By cell: 1 / sqrt of that variance.
  [[nodiscard]] Vector inverse_deviations(const Vector& expected) const;

 private:
  Vector observed_;
  Background background_;
  Vector dispersions_;
  Vector cancelled_;  ///< The counts that negative weights hide.
  Vector background_variances_;
  Vector shifts_;
  Vector weights_;
};

/// For each cell 2 (mu - n + n ln(n / mu)).
Vector poisson_deviances(const Vector& observed, const Vector& expected);

}  // namespace ordq
