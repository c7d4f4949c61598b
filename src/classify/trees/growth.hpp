#pragma once

#include <limits>

#include "classify/trees/cuts.hpp"

namespace ordq {

struct TreeOptions {
  Vector class_weights;
  Criterion criterion = Criterion::kGini;
  int max_depth = std::numeric_limits<int>::max();
  int max_leaves = std::numeric_limits<int>::max();
  /// Random features to try at each node; more are tried if none of them has a cut.
  int features_tried = std::numeric_limits<int>::max();
};

/// A binary tree as parallel arrays; node 0 is the root.
struct Tree {
  std::vector<int> features{};  ///< -1 for a leaf.
  Reals thresholds{};
  std::vector<int>
      targets{};        ///< The left child, with the right one after it; or the leaf's number.
  SparseRows shares{};  ///< Leaves x classes, weighted.

  [[nodiscard]] int leaf_count() const { return (count_of(features) + 1) / 2; }
  [[nodiscard]] Labels leaves(const Features& items_features, ItemsView items) const;

  [[nodiscard]] Record record() const;
  static Tree from(const Record& record);
};

/// Grows best first: the leaf whose cut lowers the total impurity most is split next.
Tree grow_tree(const TrainingSet& set, const TreeOptions& options, const Key& seed);

}  // namespace ordq
