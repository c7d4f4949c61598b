#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "core/memo.hpp"
#include "core/sparse.hpp"

namespace ordq {

/// Values in sorted form: `distinct[ranks[i]]` is the i-th.
struct Ranking {
  std::vector<double> distinct;
  std::vector<std::uint32_t> ranks;
};

/// Numbers the distinct values through a hash table and sorts only those, which pays for the
/// counts and indicators that fill most wide tables. No value may be NaN.
Ranking rank_values(std::span<const double> values);

struct RankedItem {
  int item;
  std::uint32_t rank;
};

/// The same for one feature, laid out for the search for cuts.
struct RankedColumn {
  std::vector<double> distinct{};
  /// As narrow as they can be, so that more columns stay in the cache.
  std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>, std::vector<std::uint32_t>>
      ranks{};
  /// The rank that most items have, if any does, and then all the other items.
  std::optional<std::uint32_t> usual_rank{};
  std::vector<RankedItem> unusual{};
};

/// The encoded items of one pool, a row each. Threads may share it.
class Features {
 public:
  Features() = default;
  explicit Features(FeatureRows rows)
      : values_(std::move(rows.dense)), sparse_(std::move(rows.sparse)) {}
  explicit Features(Matrix values) : values_(std::move(values)) {}

  /// The dense features. The sparse ones follow them.
  [[nodiscard]] const Matrix& values() const { return values_; }
  [[nodiscard]] const SparseRows& sparse() const { return sparse_; }
  [[nodiscard]] Index items() const { return values_.rows(); }
  [[nodiscard]] Index width() const { return values_.cols() + sparse_.width; }

  /// The dense features, sorted on first use, once for all trees.
  [[nodiscard]] const std::vector<RankedColumn>& ranked() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & values_ & sparse_;
  }

 private:
  Matrix values_;
  SparseRows sparse_;
  Lazy<std::vector<RankedColumn>> ranked_;
};

}  // namespace ordq
