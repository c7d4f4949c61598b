#pragma once

#include "classify/classifier.hpp"
#include "numeric/kernels.hpp"
#include "numeric/products.hpp"

namespace ordq {

/// The items of a fit as the matrix X of a linear model with an intercept.
///
/// The intercept absorbs any shift of a feature. So a feature that mostly has one value, such as a
/// count or a category, is shifted by that value and stored sparsely; the others are centred. The
/// columns are the dense features, a 1, padding, those sparse features, and then the ones
/// that were sparse from the start.
class Design {
 public:
  Design(const Features& features, const Items& items);

  [[nodiscard]] Index rows() const { return dense_.rows(); }
  [[nodiscard]] Index columns() const { return dense_.cols() + count_of(sparse_features_); }
  [[nodiscard]] Index intercept() const { return count_of(dense_features_); }
  /// So many rows stay in the cache from one product to the next.
  [[nodiscard]] Index block_rows() const {
    return dense_.cols() > 512 ? 16 : kernels::kMostLossRows;
  }

  [[nodiscard]] bool has_rare_features() const { return !sparse_.values.empty(); }
  /// The last so many columns were sparse from the start.
  [[nodiscard]] Index given_sparse() const { return given_sparse_; }

  /// outputs += X weights, for as many rows of X as `outputs` has, from `first` on. Its rows are
  /// contiguous.
  void apply(Index first, const Matrix& weights, MatrixBlock outputs) const;
  /// sums += X' outputs, for the same rows.
  void apply_transposed(Index first, MatrixView outputs, Matrix& sums) const;

  /// About X' diag(item_weights) X, for a preconditioner.
  [[nodiscard]] Matrix weighted_gram(const Vector& item_weights) const;
  /// Columns x weightings: the weighted sums of a column's entries, and those of their squares.
  [[nodiscard]] std::pair<Matrix, Matrix> weighted_moments(const Matrix& item_weights) const;
  /// The row that an item would have whose features are all 0.
  [[nodiscard]] Vector origin() const;
  /// The entries that a row stores, on average.
  [[nodiscard]] double entries_per_row() const;

  /// Turns each column of `weights` into a row: the weights of the original features, then the
  /// intercept.
  [[nodiscard]] Matrix coefficients(const Matrix& weights) const;

 private:
  void choose_shifts(const Matrix& values, const Items& items);
  [[nodiscard]] kernels::SparseBlock sparse_block(Index first, Index count) const;

  Index given_sparse_;
  Vector shifts_;
  Items dense_features_;
  Items sparse_features_;
  Matrix dense_;
  SparseRows sparse_;  ///< Its columns count from the first dense one.
};

}  // namespace ordq
