#pragma once

#include <cstdint>

#include "core/memo.hpp"
#include "core/sparse.hpp"

namespace ordq {

/// One feature in sorted form: `distinct[ranks[item]]` is the item's value.
struct RankedColumn {
  std::vector<double> distinct;
  std::vector<std::uint32_t> ranks;
};

/// The encoded items of one pool, a row each. Threads may share it.
class Features {
 public:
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

 private:
  Matrix values_;
  SparseRows sparse_;
  Lazy<std::vector<RankedColumn>> ranked_;
};

}  // namespace ordq
