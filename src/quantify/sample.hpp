#pragma once

#include <functional>
#include <optional>

#include "quantify/item_rows.hpp"

namespace ordq {

/// One sample of items, as rows of a representation. Each summary is made once, for all solvers
/// that ask for it. Under an ensemble, a solver that revisits rows sees the member rows of all
/// items, pooled: the likelihood of each member is valid, while that of an item's mean row is not.
/// It must not move while it is in use.
class Sample {
 public:
  /// Keeps references to all, until the next call. `weights` has one for each item, or none.
  void assign(const ItemRows& rows, ItemsView items, std::span<const double> weights = {});

  /// `weights` has one for each row, and all of the sample's sum to `pooled_size()`; or it is
  /// empty.
  using Visit = std::function<void(MatrixView rows, const Vector& weights)>;
  /// Shows all of a sample's dense member rows to `visit`, block after block.
  using Stream = std::function<void(const Visit& visit)>;
  /// A sample whose rows are not at hand. Only a method that revisits rows needs `stream`.
  void assign(Vector mean, double size, Stream stream = {}, int members = 1);

  /// The same items in one of the `parts` that stand side by side. It refers to this sample.
  Sample part(int number, int parts);

  /// The number of items, or with weights Kish's effective number, (sum w)^2 / sum w^2.
  [[nodiscard]] double size() const { return size_; }
  /// The number of member rows.
  [[nodiscard]] double pooled_size() const {
    return (rows_ != nullptr ? count_of(items_) : size_) * members_;
  }
  [[nodiscard]] std::span<const double> weights() const { return weights_; }
  /// A copy of its items' rows, if they are at hand.
  [[nodiscard]] ItemRows own_rows() const { return rows_->unpack(rows_->packed(items_)); }
  [[nodiscard]] ItemsView items() const { return items_; }
  /// q, the weighted mean row.
  const Vector& mean();
  /// Spares `mean` its work, if the caller knows the result.
  void set_mean(Vector mean) { mean_ = std::move(mean); }
  /// The sum of an EM step, as in WeightedRows.
  using Support = std::function<void(const Vector& mix, Vector& result)>;
  const Support& support();
  void for_each_block(const Visit& visit);

 private:
  const ItemRows* rows_ = nullptr;
  ItemsView items_;
  std::span<const double> weights_;
  Index first_column_ = 0;
  Index width_ = 0;
  Stream stream_;
  std::optional<Vector> mean_;
  double size_ = 0;
  int members_ = 1;
  Support support_;
  WeightedRows<float> weighted_rows_;
  std::optional<Matrix> gathered_;
};

}  // namespace ordq
