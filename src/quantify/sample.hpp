#pragma once

#include <functional>
#include <optional>

#include "quantify/item_rows.hpp"

namespace ordq {

/// What a sample may say of each of its items besides the features. Either may be empty.
struct Annotations {
  std::span<const double> weights{};  ///< None is negative, and their sum is positive.
  std::span<const int> gold{};        ///< The true class, or -1 where it is unknown.
};

/// One sample of items, as rows of a representation. Each summary is made once, for all solvers
/// that ask for it. Under an ensemble, a solver that revisits rows sees the member rows of all
/// items, pooled: the likelihood of each member is valid, while that of an item's mean row is not.
/// It must not move while it is in use.
class Sample {
 public:
  /// Keeps references to all, until the next call.
  void assign(const ItemRows& rows, ItemsView items, const Annotations& annotations = {});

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
  [[nodiscard]] std::span<const double> weights() const { return annotations_.weights; }
  [[nodiscard]] std::span<const int> gold() const { return annotations_.gold; }
  /// q, the weighted mean row.
  const Vector& mean();
  /// The sum of an EM step, as in WeightedRows.
  using Support = std::function<void(const Vector& mix, Vector& result)>;
  const Support& support();
  void for_each_block(const Visit& visit);

 private:
  const ItemRows* rows_ = nullptr;
  ItemsView items_;
  Annotations annotations_;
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
