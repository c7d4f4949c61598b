#pragma once

#include <functional>

#include "core/memo.hpp"
#include "core/types.hpp"
#include "numeric/weighted_rows.hpp"

namespace ordq {

/// The represented items of a pool, a row each. Under an ensemble, an item's row is the mean of its
/// member rows; otherwise it is its only member row. Threads may share it.
class ItemRows {
 public:
  explicit ItemRows(Matrix dense) : width_(dense.cols()), dense_(std::move(dense)) {}
  /// Rows of zeros with `ones_per_item` ones, whose columns `ones` lists item after item.
  ItemRows(Index width, Labels ones, int ones_per_item = 1)
      : width_(width), ones_(std::move(ones)), ones_per_row_(ones_per_item) {}
  /// Rows too wide to store: `sum` adds up the rows of any of the `points`, once for each row of
  /// `weights`, or without those once and unweighted.
  using RowSums = std::function<Matrix(const Matrix& points, const Matrix& weights)>;
  ItemRows(Index width, Matrix points, RowSums sum)
      : width_(width), dense_(std::move(points)), sum_(std::move(sum)) {}

  /// The rows `part(0)` to `part(parts - 1)` end to end. All are stored, and alike in shape.
  static ItemRows side_by_side(int parts, const std::function<ItemRows(int)>& part);

  /// The same items by each of an ensemble's members: `member(0)` to `member(members - 1)`.
  /// Unless it `keeps_member_rows`, dense rows are reduced to their mean, as if of one member.
  static ItemRows of_members(int members, const std::function<ItemRows(int)>& member,
                             bool keeps_member_rows);

  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] int members() const { return members_; }
  [[nodiscard]] int count() const;
  [[nodiscard]] bool is_stored() const { return !sum_; }
  [[nodiscard]] Vector mean(ItemsView items) const;
  /// `weights` has one for each of the items, or none.
  [[nodiscard]] Vector mean(ItemsView items, std::span<const double> weights) const;
  /// The mean of each list, a row each. `weights` has one for each item of the pool, or none. Rows
  /// that are not stored are computed once for all lists.
  [[nodiscard]] Matrix means(const std::vector<Items>& lists, const Reals& weights) const;
  void add_row(int item, Vector& sum, double weight = 1) const;
  /// The rows if they are dense, the points if they are not stored, and otherwise empty.
  [[nodiscard]] const Matrix& dense() const { return means_.size() > 0 ? means_ : dense_; }
  /// The same with the member rows of `items`, item after item: `width` columns from `first` on.
  [[nodiscard]] Matrix member_rows(ItemsView items, Index first, Index width) const;

  /// A few numbers for each of the items, for storage; and any such rows as items of the same
  /// representation. The members stand side by side, so the number of columns tells how many there
  /// are.
  [[nodiscard]] Matrix packed(ItemsView items) const;
  [[nodiscard]] Matrix packed() const { return packed(all_items(count())); }
  /// The columns that each member takes there.
  [[nodiscard]] Index packed_width() const {
    return ones_per_row_ > 0 ? ones_per_row_ : dense_.cols();
  }
  [[nodiscard]] ItemRows unpack(Matrix packed) const;

  /// Sets `rows` to the distinct member rows of `items`, each weighted by its share. Trees
  /// and repeated items leave far fewer distinct rows than items. Needs dense rows, of which it
  /// takes `width` columns from `first` on.
  void gather(ItemsView items, Index first, Index width, WeightedRows<float>& rows) const;

 private:
  /// Takes the representation's form from `like`.
  ItemRows(const ItemRows& like, Matrix packed);

  Index width_;
  int members_ = 1;
  // These hold the member rows, item after item.
  Matrix dense_;
  Labels ones_;
  int ones_per_row_ = 0;
  RowSums sum_;
  Matrix means_;  ///< Of each item's dense member rows, if it has several.

  struct Rounded {
    WeightedRows<float>::Rows rows;
    Items first_twin;  ///< For each member row, the first that equals it.
  };
  Lazy<Rounded> rounded_;
  /// Rows of many ones with a byte for each entry, so that one addition counts many.
  using ByteRows = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Lazy<ByteRows> bytes_;

  [[nodiscard]] Index ones_per_item() const { return Index{ones_per_row_} * members_; }
  /// The positions of these items' member rows.
  [[nodiscard]] Items positions_of(ItemsView items) const;
  [[nodiscard]] Vector sum_of_ones(ItemsView items) const;
  [[nodiscard]] Vector sum_of_bytes(ItemsView items) const;
};

/// Rows cannot move, so `make` builds them in place.
template <std::invocable Make>
std::shared_ptr<const ItemRows> shared_rows(const Make& make) {
  return std::shared_ptr<const ItemRows>(new ItemRows(make()));  // NOLINT(modernize-make-shared)
}

}  // namespace ordq
