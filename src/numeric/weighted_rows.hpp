#pragma once

#include <array>

#include "numeric/products.hpp"

namespace ordq {

/// Rows with a weight each, laid out for repeated EM steps. Not for sharing between threads.
/// As `float`, which halves the time of a step, they suit entries of at most 1: those below 1e-16
/// count as 0, and the sums have about seven digits.
template <class Real>
class WeightedRows {
 public:
  using Rows = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  /// A matrix in the form that `assign` takes.
  static Rows rounded(MatrixView matrix);

  /// Takes the `chosen` rows of `matrix`, with `weights` in the same order.
  void assign(const Eigen::Ref<const Rows>& matrix, ItemsView chosen,
              std::span<const double> weights);

  /// Sets result_j = sum_i weight_i row_ij / (row_i . mix), skipping denominators of 0.
  void support(const Vector& mix, Vector& result) const;

 private:
  struct alignas(64) CacheLine {
    std::array<Real, 64 / sizeof(Real)> values;
  };
  std::vector<CacheLine> tiles_;
  std::vector<Real> weights_;
  mutable std::vector<Real> mix_;
  mutable std::vector<CacheLine> scratch_;
};

}  // namespace ordq
