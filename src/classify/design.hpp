#pragma once

#include "classify/classifier.hpp"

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

  /// outputs += X weights, for as many rows of X as `outputs` has, from `first` on.
  void apply(Index first, const Matrix& weights, Matrix& outputs) const;
  /// sums += X' outputs, for the same rows.
  void apply_transposed(Index first, const Matrix& outputs, Matrix& sums) const;

  /// X' diag(item_weights) X, without the items whose weight is negligible.
  [[nodiscard]] Matrix weighted_gram(const Vector& item_weights) const;
  /// The diagonal of that matrix.
  [[nodiscard]] Vector weighted_squares(const Vector& item_weights) const;
  /// The entries that a row stores, on average.
  [[nodiscard]] double entries_per_row() const;

  /// Turns each column of `weights` into a row: the weights of the original features, then the
  /// intercept.
  [[nodiscard]] Matrix coefficients(const Matrix& weights) const;

 private:
  struct Entry {
    Index column;
    double value;
  };

  void choose_shifts(const Matrix& values, const Items& items);
  [[nodiscard]] std::span<const Entry> sparse_row(Index row) const {
    return std::span(entries_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }

  Vector shifts_;
  Items dense_features_;
  Items sparse_features_;
  Matrix dense_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace ordq
