#pragma once

#include <algorithm>
#include <cstdint>

#include "sampling/split.hpp"

namespace ordq {

enum class Criterion : std::uint8_t { kGini, kEntropy };

/// The class counts of a tree's node, on the two sides of a cut. Deep nodes have few classes, so
/// only those have a slot.
class NodeClasses {
 public:
  NodeClasses(const Strata& strata, Vector class_weights, Criterion criterion);

  /// Makes this the node, from the count of every class.
  void assign(std::span<const int> counts);
  [[nodiscard]] int slots() const { return count_of(labels_); }
  [[nodiscard]] int slot_of(int label) const { return slots_[label]; }
  /// Both by slot.
  [[nodiscard]] const Labels& labels() const { return labels_; }
  [[nodiscard]] const std::vector<int>& counts() const { return counts_; }
  /// Weight times impurity.
  [[nodiscard]] double impurity() const;

  /// The two sides of a cut that moves through the node. All items start on the right.
  class Sides {
   public:
    explicit Sides(NodeClasses& node)
        : node_(node),
          counts_(node.counts_.data()),
          left_(node.left_.data()),
          right_size_(node.size_),
          right_squares_(node.squares_) {
      std::fill_n(left_, node.slots(), 0);
    }

    void move_left(int slot, std::int64_t times) {
      const std::int64_t growth = times * (2 * left_[slot] + times);
      left_squares_ += growth;
      right_squares_ += growth - 2 * times * counts_[slot];
      left_[slot] += times;
      left_size_ += times;
      right_size_ -= times;
    }
    /// Summed over both sides, neither of which may be empty.
    [[nodiscard]] double impurity() const {
      if (!node_.is_plain_gini_) return node_.weighted_split_impurity();
      return gini(static_cast<double>(left_size_), static_cast<double>(left_squares_)) +
             gini(static_cast<double>(right_size_), static_cast<double>(right_squares_));
    }

   private:
    const NodeClasses& node_;
    const int* counts_;
    std::int64_t* left_;
    std::int64_t left_size_ = 0;
    std::int64_t right_size_;
    std::int64_t left_squares_ = 0;
    std::int64_t right_squares_;
  };

 private:
  static double gini(double mass, double squares) { return mass - squares / mass; }
  template <class Count>
  [[nodiscard]] double impurity_of(Count count_in_slot) const;
  [[nodiscard]] double weighted_split_impurity() const;

  Vector weights_;
  Vector weighted_logs_;  ///< w ln w for each class.
  Criterion criterion_;
  bool is_plain_gini_;              ///< Without weights, it follows from two sums of squares.
  std::vector<double> count_logs_;  ///< c ln c for each count.

  std::vector<int> slots_;
  Labels labels_;
  std::vector<int> counts_;
  int size_ = 0;
  std::int64_t squares_ = 0;
  std::vector<std::int64_t> left_;
};

}  // namespace ordq
