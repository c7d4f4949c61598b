#pragma once

#include <cstdint>
#include <optional>

#include "classify/classifier.hpp"
#include "classify/trees/impurity.hpp"

namespace ordq {

/// A way to split a tree's node: items whose feature has at most the first rank go left.
struct Cut {
  int feature = 0;
  std::uint32_t last_left_rank = 0;
  std::uint32_t first_right_rank = 0;
  double impurity = 0;  ///< Weight times impurity, summed over both sides.
};

/// Midway between the cut's two values.
double threshold_of(const Cut& cut, const Features& features);

struct NodeItem {
  int item;
  int label;
  int times = 1;  ///< How often the item was drawn.
};

/// Finds the best cut of a node on one feature.
class CutFinder {
 public:
  CutFinder(const TrainingSet& set, Vector class_weights, Criterion criterion);

  /// Makes these distinct items the node to cut.
  void turn_to(std::span<const NodeItem> members);
  [[nodiscard]] const NodeClasses& node() const { return node_; }

  /// The first cut of least impurity; nothing if the feature is constant.
  std::optional<Cut> best(int feature);

 private:
  /// So many items of one class have this rank.
  struct Tally {
    std::uint32_t rank;
    int slot;
    int times;
  };

  template <class Add>
  void tally_members(const RankedColumn& column, Add add) const;
  /// Calls `add` with tallies that make up the node, or not at all if its items all have the
  /// usual rank. The counts at that rank follow by subtraction.
  template <class Add>
  void tally(const RankedColumn& column, Add add);
  void mark_presence();
  /// Fills the histogram, which has the count of each slot for each rank.
  void count_classes(const RankedColumn& column);
  /// The first `count` of the tallies by rank, of which only these bits vary.
  std::span<const Tally> sorted(int count, std::uint32_t varying_bits);

  /// These give an infinite impurity if the feature is constant.
  Cut sweep_histogram(const RankedColumn& column);
  Cut sweep_sorted(const RankedColumn& column);

  const std::vector<RankedColumn>& columns_;
  NodeClasses node_;
  std::vector<NodeItem> members_;  ///< Their labels are the node's slots.
  /// By item of the pool. `times` is 0 for all but the `marked_` ones.
  std::vector<NodeItem> presence_;
  Items marked_;
  bool presence_is_current_ = false;
  std::vector<int> rest_;
  std::vector<int> histogram_;
  std::vector<Tally> tallies_;
  std::vector<Tally> spare_;
};

}  // namespace ordq
