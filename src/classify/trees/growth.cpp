#include "classify/trees/growth.hpp"

#include <algorithm>
#include <queue>

#include "core/random.hpp"

namespace ordq {
namespace {

struct Node {
  std::span<NodeItem> members;
  int depth = 0;
  std::uint64_t seed = 0;  ///< From its parent, so that the order of growth does not matter.
  std::vector<int> counts{};
  Cut cut{};
  int left_child = -1;
};

class Grower {
 public:
  Grower(const TrainingSet& set, const TreeOptions& options)
      : set_(set), options_(options), finder_(set, options.class_weights, options.criterion) {
    for (int i = 0; i < count_of(set.items); ++i) {
      members_.push_back({.item = set.items[i], .label = set.strata.labels[i]});
    }
  }

  Tree grow(const Key& seed) {
    add({.members = members_, .seed = seed.low});
    for (int leaves = 1; leaves < options_.max_leaves && !candidates_.empty(); ++leaves) {
      const int node = -candidates_.top().second;
      candidates_.pop();
      split(node);
    }
    return flatten();
  }

 private:
  void add(Node node) {
    node.counts.resize(set_.strata.classes);
    for (const NodeItem& member : node.members) ++node.counts[member.label];
    const bool pure = std::ranges::max(node.counts) == count_of(node.members);
    if (!pure && node.depth < options_.max_depth) {
      if (const std::optional<Cut> cut = best_cut(node)) {
        node.cut = *cut;
        candidates_.emplace(finder_.impurity(node.counts) - cut->impurity, -count_of(nodes_));
      }
    }
    nodes_.push_back(std::move(node));
  }

  std::optional<Cut> best_cut(Node& node) {
    Rng rng(node.seed);
    node.seed = rng.next();
    Items features = all_items(set_.features.width());
    finder_.turn_to(node.members, node.counts);
    std::optional<Cut> best;
    for (int i = 0; i < count_of(features) && (i < options_.features_tried || !best); ++i) {
      rng.shuffle_step(features, i);
      const std::optional<Cut> cut = finder_.best(features[i]);
      if (cut && (!best || std::pair(cut->impurity, cut->feature) <
                               std::pair(best->impurity, best->feature))) {
        best = cut;
      }
    }
    return best;
  }

  void split(int index) {
    nodes_[index].left_child = count_of(nodes_);
    const Node node = nodes_[index];
    const auto divide_members = [&](const auto& ranks) {
      return std::ranges::stable_partition(node.members, [&](const NodeItem& member) {
        return ranks[member.item] <= node.cut.last_left_rank;
      });
    };
    const auto right = std::visit(divide_members, set_.features.ranked()[node.cut.feature].ranks);
    Rng rng(node.seed);
    add({.members = {node.members.begin(), right.begin()},
         .depth = node.depth + 1,
         .seed = rng.next()});
    add({.members = {right.begin(), right.end()}, .depth = node.depth + 1, .seed = rng.next()});
  }

  [[nodiscard]] Tree flatten() const {
    Tree tree{.shares = {.width = set_.strata.classes}};
    int leaves = 0;
    for (const Node& node : nodes_) {
      const bool leaf = node.left_child < 0;
      tree.features.push_back(leaf ? -1 : node.cut.feature);
      tree.thresholds.push_back(leaf ? 0 : node.cut.threshold);
      tree.targets.push_back(leaf ? leaves : node.left_child);
      if (!leaf) continue;
      const Vector masses = as_vector(node.counts).cwiseProduct(options_.class_weights);
      const double total = masses.sum();
      for (int label = 0; label < masses.size(); ++label) {
        if (masses[label] > 0) tree.shares.add(label, masses[label] / total);
      }
      tree.shares.end_row();
      ++leaves;
    }
    return tree;
  }

  const TrainingSet& set_;
  const TreeOptions& options_;
  CutFinder finder_;
  std::vector<NodeItem> members_;
  std::vector<Node> nodes_;
  std::priority_queue<std::pair<double, int>> candidates_;  ///< Gain, and minus the node's index.
};

}  // namespace

Tree grow_tree(const TrainingSet& set, const TreeOptions& options, const Key& seed) {
  return Grower(set, options).grow(seed);
}

}  // namespace ordq
