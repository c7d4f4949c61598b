#pragma once

#include <functional>
#include <optional>

#include "core/memo.hpp"
#include "core/types.hpp"
#include "numeric/weighted_rows.hpp"

namespace ordq {

/// The embedded items of a pool, a row each. Threads may share it.
class ItemRows {
 public:
  explicit ItemRows(Matrix dense) : width_(dense.cols()), dense_(std::move(dense)) {}
  /// Rows of zeros with `ones_per_item` ones, whose columns `ones` lists item after item.
  ItemRows(Index width, Labels ones, int ones_per_item = 1)
      : width_(width), ones_(std::move(ones)), ones_per_item_(ones_per_item) {}

  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] Vector mean(ItemsView items) const;
  void add_row(int item, Vector& sum) const;
  /// Empty unless the rows are dense.
  [[nodiscard]] const Matrix& dense() const { return dense_; }

  /// A few numbers for each item, for storage; and any such rows as items of the same embedding.
  [[nodiscard]] Matrix packed() const;
  [[nodiscard]] ItemRows unpack(Matrix packed) const;

  /// Sets `rows` to the distinct rows among `items`, each weighted by its share of them. Trees
  /// and repeated items leave far fewer distinct rows than items. Needs dense rows.
  void gather(ItemsView items, WeightedRows& rows) const;

 private:
  Index width_;
  Matrix dense_;
  Labels ones_;
  int ones_per_item_ = 0;
  Lazy<Items> first_twin_;  ///< For each item, the first one with the same row.
};

/// One sample of embedded items. Each summary is made once, for all solvers that ask for it.
/// It must not move while it is in use.
class Sample {
 public:
  /// Keeps references to both, until the next call.
  void assign(const ItemRows& rows, ItemsView items);

  /// The sum of an EM step, as in WeightedRows.
  using Support = std::function<void(const Vector& mix, Vector& result)>;
  /// A sample whose rows are not at hand. Only a method that revisits rows needs `support`.
  void assign(Vector mean, double size, Support support = {});

  [[nodiscard]] double size() const { return size_; }
  /// q, the mean row.
  const Vector& mean();
  const Support& support();

 private:
  const ItemRows* rows_ = nullptr;
  ItemsView items_;
  std::optional<Vector> mean_;
  double size_ = 0;
  Support support_;
  WeightedRows weighted_rows_;
};

}  // namespace ordq
