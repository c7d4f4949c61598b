#pragma once

#include <limits>

#include "classify/trees/cuts.hpp"
#include "classify/trees/forest.hpp"

namespace ordq {

struct TreeOptions {
  static constexpr int kUnlimited = std::numeric_limits<int>::max();

  Vector class_weights;
  Criterion criterion = Criterion::kGini;
  int max_depth = kUnlimited;
  int max_leaves = kUnlimited;
  /// Random features to try at each node; more are tried if none of them has a cut.
  int features_tried = kUnlimited;
  /// Whether chance decides between equally good cuts. If not, the first feature wins, which would
  /// make a forest's trees too alike.
  bool breaks_ties_at_random = false;
};

/// Grows a tree best first: the leaf whose cut lowers the total impurity most is split next. The
/// result adds it to other trees, and refers to the set's features and to the options.
std::function<void(PackedTrees&)> grow_tree(const TrainingSet& set, const TreeOptions& options,
                                            const Key& seed);

}  // namespace ordq
