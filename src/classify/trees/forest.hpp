#pragma once

#include <unordered_map>

#include "classify/features.hpp"
#include "core/key.hpp"
#include "core/record.hpp"

namespace ordq {

/// Trees as they are stored: one after the other, each level by level, so the k-th cut of a tree
/// has its nodes 2k + 1 and 2k + 2 as children. Most cuts and leaves recur, so each is listed once.
class PackedTrees {
 public:
  /// Items whose feature is at most `threshold` go left.
  void add_cut(int feature, double threshold);
  /// The classes in the leaf, and the number of items of each.
  void add_leaf(ItemsView labels, std::span<const int> counts);

  [[nodiscard]] Record state(const Vector& class_weights) const;

 private:
  Items nodes_;                         ///< The number of a cut, or -1 minus that of a leaf.
  std::unordered_map<Key, int> known_;  ///< The entry of `nodes_` for each cut and leaf.
  Items features_;
  Reals thresholds_;
  std::vector<int> leaf_widths_;  ///< How many labels and counts each leaf has.
  Labels labels_;
  std::vector<int> counts_;
};

/// One or more decision trees. Threads may share it.
class Forest {
 public:
  /// Takes the state of `PackedTrees`, or that of model formats 1 and 2.
  explicit Forest(const Record& state);

  /// Items x classes: the mean, over the trees, of the weighted class shares in an item's leaf.
  [[nodiscard]] Matrix shares(const Features& features, ItemsView items) const;

  /// These two are for a single tree, whose leaves are numbered in the order of its nodes.
  [[nodiscard]] Labels leaves(const Features& features, ItemsView items) const;
  [[nodiscard]] int leaf_count() const { return (count_of(nodes_) + 1) / 2; }

 private:
  struct Node {
    double threshold = 0;
    int feature = -1;  ///< -1 for a leaf.
    int target = 0;    ///< The left child, with the right one after it; or a row of `shares_`.
  };

  void unpack_leaves(const Record& state);
  void unpack_nodes(const Record& state);
  void add_old_tree(const Record& tree);
  /// The node at which each item ends.
  [[nodiscard]] Items descend(int root, const Matrix& values, ItemsView items) const;

  std::vector<Node> nodes_;
  Items roots_;
  SparseRows shares_;
};

}  // namespace ordq
