#pragma once

#include "classify/features.hpp"
#include "core/record.hpp"

namespace ordq {

/// A tree as XGBoost's JSON model has it: an entry for each node, the root first.
struct GrownTree {
  Items lefts;  ///< -1 for a leaf.
  Items rights;
  Items features;
  std::vector<float> values;  ///< A leaf's, or the cut below which an item goes left.
};

/// Boosted trees. They are plain arrays, so a model does not depend on the release of XGBoost that
/// grew it. Threads may share it.
class Booster {
 public:
  /// A leaf is its own left child, so all items can take their steps together, without a branch.
  struct Node {
    double value = 0;  ///< A leaf's, or the threshold above which an item goes right.
    int feature = 0;
    int left = 0;  ///< The right child follows it.
  };

  /// The trees serve the outputs in turn.
  explicit Booster(int outputs) : outputs_(outputs) {}
  explicit Booster(const Record& state);
  [[nodiscard]] Record state() const;

  /// The tree numbers its nodes from 0, its root.
  void add(std::span<const Node> tree);
  /// Adds a tree that grew on the features less `origin`.
  void add(const GrownTree& tree, const Matrix& origin);

  /// Items x outputs: the sums of the leaves' values.
  [[nodiscard]] Matrix operator()(const Features& features, ItemsView items) const;

 private:
  int outputs_;
  std::vector<Node> nodes_;
  Items roots_;
};

}  // namespace ordq
