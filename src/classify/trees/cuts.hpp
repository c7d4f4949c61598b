#pragma once

#include <cstdint>
#include <optional>

#include "classify/classifier.hpp"

namespace ordq {

enum class Criterion : std::uint8_t { kGini, kEntropy };

/// A way to split a tree's node: items whose feature is at most `threshold` go left.
struct Cut {
  int feature = 0;
  std::uint32_t last_left_rank = 0;
  double threshold = 0;
  double impurity = 0;  ///< Weight times impurity, summed over both sides.
};

struct NodeItem {
  int item;
  int label;
};

/// Finds the best cut of a node on one feature.
class CutFinder {
 public:
  CutFinder(const TrainingSet& set, Vector class_weights, Criterion criterion);

  /// Weight times impurity, for a node with these class counts.
  [[nodiscard]] double impurity(std::span<const int> counts) const;

  /// Makes these members, with these class counts, the node to cut. Until the next call, their
  /// storage may only be reordered.
  void turn_to(std::span<const NodeItem> members, std::span<const int> counts);

  /// The first cut of least impurity, midway between two neighbouring values; nothing if the
  /// feature is constant.
  std::optional<Cut> best(int feature);

 private:
  /// How often an item of the pool is in the node, and its class if it is.
  struct Presence {
    int times = 0;
    int label = 0;
  };

  /// Fills the histogram, which has the class counts for each rank.
  void count_classes(const RankedColumn& column);
  /// These call `reach(rank)` for each rank in the node, ascending, and then move its items left.
  template <class Reach>
  void sweep_histogram(const RankedColumn& column, Reach reach);
  template <class Reach>
  void sweep_sorted(const RankedColumn& column, Reach reach);

  const std::vector<RankedColumn>& columns_;
  Vector weights_;
  Vector weighted_logs_;  ///< w ln w for each class.
  Criterion criterion_;
  std::vector<double> count_logs_;  ///< c ln c for each count.
  std::span<const NodeItem> members_;
  std::vector<int> counts_;
  std::vector<Presence> presence_;
  std::vector<int> left_;
  std::vector<int> right_;
  std::vector<int> histogram_;
  std::vector<std::uint64_t> sorted_;
};

}  // namespace ordq
