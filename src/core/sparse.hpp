#pragma once

#include <algorithm>
#include <cstdint>

#include "core/types.hpp"

namespace ordq {

/// The rows of a matrix that is mostly zeros, in compressed form.
struct SparseRows {
  Index width = 0;
  std::vector<std::int64_t> starts{0};  ///< Where each row's entries begin, and where the last end.
  std::vector<int> columns{};           ///< Ascending within a row.
  std::vector<double> values{};

  void add(int column, double value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { starts.push_back(std::ssize(values)); }

  /// Adds these rows of another matrix, unless it has no columns.
  void append(const SparseRows& other, ItemsView rows) {
    if (other.width == 0) return;
    width = std::max(width, other.width);
    for (const int row : rows) {
      other.for_each(row, [&](int column, double value) { add(column, value); });
      end_row();
    }
  }

  /// These columns, and after them those of `right`, for the same rows.
  [[nodiscard]] SparseRows beside(const SparseRows& right) const {
    SparseRows both{.width = width + right.width};
    for (std::size_t row = 1; row < std::max(starts.size(), right.starts.size()); ++row) {
      const auto own = static_cast<Index>(row - 1);
      for_each(own, [&](int column, double value) { both.add(column, value); });
      right.for_each(own, [&](int column, double value) {
        both.add(static_cast<int>(width) + column, value);
      });
      both.end_row();
    }
    return both;
  }

  /// Calls `visit(column, value)` for each entry of the row. Without columns, any row is empty.
  template <class Visit>
  void for_each(Index row, const Visit& visit) const {
    if (width == 0) return;
    for (std::int64_t i = starts[row]; i < starts[row + 1]; ++i) visit(columns[i], values[i]);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & width & starts & columns & values;
  }
};

/// Encoded items, a row each: their dense features, and after those any sparse ones.
struct FeatureRows {
  Matrix dense{};
  SparseRows sparse{};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & dense & sparse;
  }
};

}  // namespace ordq
