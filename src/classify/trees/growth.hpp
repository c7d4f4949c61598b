#pragma once

#include <limits>

#include "classify/trees/cuts.hpp"
#include "classify/trees/tree.hpp"

namespace ordq {

struct TreeOptions {
  Vector class_weights;
  Criterion criterion = Criterion::kGini;
  int max_depth = std::numeric_limits<int>::max();
  int max_leaves = std::numeric_limits<int>::max();
  /// Random features to try at each node; more are tried if none of them has a cut.
  int features_tried = std::numeric_limits<int>::max();
};

/// Grows best first: the leaf whose cut lowers the total impurity most is split next.
Tree grow_tree(const TrainingSet& set, const TreeOptions& options, const Key& seed);

}  // namespace ordq
