#pragma once

#include "numeric/products.hpp"

namespace ordq {

/// Some short rows, padded to whole vectors, for the sums that a Newton step needs of them.
/// Not for sharing between threads.
class PaddedRows {
 public:
  PaddedRows(MatrixView matrix, ItemsView chosen);

  /// row_i . x, for each row.
  [[nodiscard]] Vector dots(const Vector& x) const;
  /// sum_i weight_i row_i
  [[nodiscard]] Vector weighted_sum(const Eigen::Ref<const Vector>& weights) const;
  /// sum_i weight_i row_i row_i'
  [[nodiscard]] Matrix weighted_gram(const Eigen::Ref<const Vector>& weights) const;

 private:
  Index width_;
  Matrix rows_;
  Items all_;
  mutable Matrix slab_;
};

}  // namespace ordq
