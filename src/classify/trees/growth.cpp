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
  Cut cut{};
  int left_child = -1;
};

/// In ascending order, so that columns are read in order.
std::vector<NodeItem> distinct_items(const TrainingSet& set) {
  std::vector<NodeItem> members(set.features.items(), {.item = 0, .label = 0, .times = 0});
  for (int i = 0; const int item : set.items)
    members[item] = {
        .item = item, .label = set.strata.labels[i++], .times = members[item].times + 1};
  std::erase_if(members, [](const NodeItem& member) { return member.times == 0; });
  return members;
}

class Grower {
 public:
  Grower(const TrainingSet& set, const TreeOptions& options)
      : pool_(set.features),
        options_(options),
        finder_(set, options.class_weights, options.criterion),
        members_(distinct_items(set)),
        going_right_(members_.size()),
        features_(all_items(set.features.width())) {}

  void grow(const Key& seed) {
    add({.members = members_, .seed = seed.low});
    for (int leaves = 1; leaves < options_.max_leaves && !candidates_.empty(); ++leaves) {
      const int node = -candidates_.top().second;
      candidates_.pop();
      split(node);
    }
  }

  void pack(PackedTrees& trees) {
    Items level_order{0};
    for (std::size_t i = 0; i < level_order.size(); ++i) {
      const Node& node = nodes_[level_order[i]];
      if (node.left_child >= 0) {
        trees.add_cut(node.cut.feature, threshold_of(node.cut, pool_));
        level_order.insert(level_order.end(), {node.left_child, node.left_child + 1});
      } else {
        finder_.turn_to(node.members);
        trees.add_leaf(finder_.node().labels(), finder_.node().counts());
      }
    }
  }

 private:
  void add(Node node) {
    const auto differs = [&](const NodeItem& own) { return own.label != node.members[0].label; };
    if (node.depth < options_.max_depth && std::ranges::any_of(node.members, differs)) {
      if (const std::optional<Cut> cut = best_cut(node)) {
        node.cut = *cut;
        // Without a limit any order gives the same tree, and the deepest node is still in the
        // cache.
        candidates_.emplace(options_.max_leaves == TreeOptions::kUnlimited
                                ? node.depth
                                : finder_.node().impurity() - cut->impurity,
                            -count_of(nodes_));
      }
    }
    nodes_.push_back(node);
  }

  [[nodiscard]] bool is_better(const Cut& later, const Cut& earlier) const {
    if (later.impurity != earlier.impurity) return later.impurity < earlier.impurity;
    return !options_.breaks_ties_at_random && later.feature < earlier.feature;
  }

  std::optional<Cut> best_cut(Node& node) {
    Rng rng(node.seed);
    node.seed = rng.next();
    finder_.turn_to(node.members);
    std::optional<Cut> best;
    for (int i = 0; i < count_of(features_) && (i < options_.features_tried || !best); ++i) {
      swapped_.push_back(rng.shuffle_step(features_, i));
      const std::optional<Cut> cut = finder_.best(features_[i]);
      if (cut && (!best || is_better(*cut, *best))) best = cut;
    }
    for (; !swapped_.empty(); swapped_.pop_back())
      std::swap(features_[swapped_.size() - 1], features_[swapped_.back()]);
    return best;
  }

  /// A stable partition without a branch. Returns the number of members that go left.
  std::size_t partition(std::span<NodeItem> members, const Cut& cut) {
    std::size_t lefts = 0;
    std::size_t rights = 0;
    const auto sort_out = [&](const auto& ranks) {
      for (const NodeItem member : members) {
        const auto goes_left = static_cast<std::size_t>(ranks[member.item] <= cut.last_left_rank);
        members[lefts] = going_right_[rights] = member;
        lefts += goes_left;
        rights += 1 - goes_left;
      }
    };
    std::visit(sort_out, pool_.ranked()[cut.feature].ranks);
    std::copy_n(going_right_.begin(), rights, members.subspan(lefts).begin());
    return lefts;
  }

  void split(int index) {
    nodes_[index].left_child = count_of(nodes_);
    const Node node = nodes_[index];
    const std::size_t lefts = partition(node.members, node.cut);
    Rng rng(node.seed);
    for (const auto side : {node.members.first(lefts), node.members.subspan(lefts)})
      add({.members = side, .depth = node.depth + 1, .seed = rng.next()});
  }

  const Features& pool_;
  const TreeOptions& options_;
  CutFinder finder_;
  std::vector<NodeItem> members_;
  std::vector<NodeItem> going_right_;
  Items features_;  ///< In ascending order between nodes: `swapped_` undoes their shuffle.
  Items swapped_;
  std::vector<Node> nodes_;
  std::priority_queue<std::pair<double, int>> candidates_;  ///< Priority, and minus the index.
};

}  // namespace

std::function<void(PackedTrees&)> grow_tree(const TrainingSet& set, const TreeOptions& options,
                                            const Key& seed) {
  const auto grower = std::make_shared<Grower>(set, options);
  grower->grow(seed);
  return [grower](PackedTrees& trees) { grower->pack(trees); };
}

}  // namespace ordq
