#pragma once

#include "classify/features.hpp"
#include "core/record.hpp"

namespace ordq {

/// A binary tree as parallel arrays; node 0 is the root.
struct Tree {
  std::vector<int> features{};  ///< -1 for a leaf.
  Reals thresholds{};
  /// The left child, with the right one after it; or the leaf's number.
  std::vector<int> targets{};
  SparseRows shares{};  ///< Leaves x classes, weighted.

  [[nodiscard]] int leaf_count() const { return (count_of(features) + 1) / 2; }
  [[nodiscard]] Labels leaves(const Features& items_features, ItemsView items) const;

  [[nodiscard]] Record record() const;
  static Tree from(const Record& record);
};

}  // namespace ordq
