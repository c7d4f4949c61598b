#pragma once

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
class Sample {
 public:
  /// Keeps references to both, until the next call.
  void assign(const ItemRows& rows, ItemsView items);

  [[nodiscard]] int size() const { return count_of(items_); }
  /// q, the mean row.
  const Vector& mean();
  const WeightedRows& weighted_rows();

 private:
  const ItemRows* rows_ = nullptr;
  ItemsView items_;
  std::optional<Vector> mean_;
  bool gathered_ = false;
  WeightedRows weighted_rows_;
};

}  // namespace ordq
