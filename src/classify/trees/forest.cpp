#include "classify/trees/forest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace ordq {

void PackedTrees::add_cut(int feature, double threshold) {
  const auto [entry, is_new] =
      known_.try_emplace(Key().with(feature, threshold), count_of(features_));
  nodes_.push_back(entry->second);
  if (!is_new) return;
  features_.push_back(feature);
  thresholds_.push_back(threshold);
}

void PackedTrees::add_leaf(ItemsView labels, std::span<const int> counts) {
  const auto [entry, is_new] =
      known_.try_emplace(Key().with("leaf", labels, counts), -1 - count_of(leaf_widths_));
  nodes_.push_back(entry->second);
  if (!is_new) return;
  leaf_widths_.push_back(count_of(labels));
  labels_.insert(labels_.end(), labels.begin(), labels.end());
  counts_.insert(counts_.end(), counts.begin(), counts.end());
}

Record PackedTrees::state(const Vector& class_weights) const {
  Record state;
  state.set("nodes", nodes_);
  state.set("features", features_);
  state.set("thresholds", thresholds_);
  state.set("leaf_widths", leaf_widths_);
  state.set("labels", labels_);
  state.set("counts", counts_);
  state.set("class_weights", Reals(class_weights.begin(), class_weights.end()));
  return state;
}

Forest::Forest(const Record& state) {
  if (state.has("nodes")) {
    unpack_leaves(state);
    unpack_nodes(state);
  } else if (state.has("trees")) {
    for (int i = 0; i < state.integer("trees"); ++i)
      add_old_tree(state.branch(fmt::format("tree/{}", i)));
  } else {
    add_old_tree(state);
  }
}

void Forest::unpack_leaves(const Record& state) {
  const Integers& counts = state.integers("counts");
  const Reals& weights = state.reals("class_weights");
  shares_.width = count_of(weights);
  shares_.columns = state.ints("labels");
  Reals& masses = shares_.values;
  masses.reserve(counts.size());
  for (const std::int64_t width : state.integers("leaf_widths")) {
    for (const std::size_t end = masses.size() + width; masses.size() < end;)
      masses.push_back(weights.at(shares_.columns.at(masses.size())) *
                       static_cast<double>(counts.at(masses.size())));
    const std::span own = std::span(masses).last(width);
    const double total = std::accumulate(own.begin(), own.end(), 0.0);
    for (double& mass : own) mass /= total;
    shares_.end_row();
  }
}

void Forest::unpack_nodes(const Record& state) {
  const Items features = state.ints("features");
  const Reals& thresholds = state.reals("thresholds");
  nodes_.reserve(state.integers("nodes").size());
  for (int next_child = 0; const std::int64_t node : state.integers("nodes")) {
    if (next_child == count_of(nodes_)) roots_.push_back(next_child++);
    nodes_.push_back(node < 0 ? Node{.target = static_cast<int>(-1 - node)}
                              : Node{.threshold = thresholds.at(node),
                                     .feature = features.at(node),
                                     .target = std::exchange(next_child, next_child + 2)});
  }
}

void Forest::add_old_tree(const Record& tree) {
  const int root = roots_.emplace_back(count_of(nodes_));
  const int first_leaf = count_of(shares_.starts) - 1;
  const Reals& thresholds = tree.reals("thresholds");
  const Items targets = tree.ints("targets");
  for (int i = 0; const int feature : tree.ints("features")) {
    nodes_.push_back({.threshold = thresholds.at(i),
                      .feature = feature,
                      .target = targets.at(i) + (feature < 0 ? first_leaf : root)});
    ++i;
  }
  const SparseRows own{.width = tree.integer("classes"),
                       .starts = tree.integers("shares/starts"),
                       .columns = tree.ints("shares/classes"),
                       .values = tree.reals("shares/values")};
  shares_.append(own, all_items(count_of(own.starts) - 1));
}

// Many items descend in lockstep, so that their loads overlap.
Items Forest::descend(int root, const Matrix& values, ItemsView items) const {
  constexpr int kBlockItems = 256;
  struct Descent {
    const double* row;
    int node;
    int position;
  };
  Items ends(items.size(), root);
  std::array<Descent, kBlockItems> moving{};
  for (int first = 0; first < count_of(items) && nodes_[root].feature >= 0; first += kBlockItems) {
    int count = std::min(kBlockItems, count_of(items) - first);
    for (int i = 0; i < count; ++i)
      moving[i] = {.row = values.row(items[first + i]).data(), .node = root, .position = first + i};
    while (count > 0) {
      for (Descent own : std::span(moving).first(std::exchange(count, 0))) {
        const Node& node = nodes_[own.node];
        own.node = node.target + static_cast<int>(!(own.row[node.feature] <= node.threshold));
        const Node& reached = nodes_[own.node];
        __builtin_prefetch(own.row + std::max(reached.feature, 0));
        ends[own.position] = own.node;
        moving[count] = own;
        count += static_cast<int>(reached.feature >= 0);
      }
    }
  }
  return ends;
}

Labels Forest::leaves(const Features& features, ItemsView items) const {
  Labels leaves_before(nodes_.size());
  std::transform_exclusive_scan(nodes_.begin(), nodes_.end(), leaves_before.begin(), 0, std::plus(),
                                [](const Node& node) { return node.feature < 0 ? 1 : 0; });
  return pick(leaves_before, descend(roots_.front(), features.values(), items));
}

Matrix Forest::shares(const Features& features, ItemsView items) const {
  constexpr Index kCachedValues = 500'000;  // So many stay in the cache from one tree to the next.
  const Index block = 1 + kCachedValues / (features.width() + shares_.width);
  Matrix sums = Matrix::Zero(count_of(items), shares_.width);
  for (Index first = 0; first < sums.rows(); first += block) {
    const ItemsView own = items.subspan(first, std::min(block, sums.rows() - first));
    for (const int root : roots_) {
      for (Index i = first; const int end : descend(root, features.values(), own)) {
        shares_.for_each(nodes_[end].target,
                         [&](int label, double share) { sums(i, label) += share; });
        ++i;
      }
    }
  }
  return sums / count_of(roots_);
}

}  // namespace ordq
