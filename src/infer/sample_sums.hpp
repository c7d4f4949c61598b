#pragma once

#include "infer/row_store.hpp"

namespace ordq {

/// It bounds the memory for naming the features that moved.
inline constexpr int kMostWatchedSamples = 5000;

/// What is kept of the items of many samples until they are estimated.
struct SampleSums {
  /// All vectors are weighted sums. Items of weight 0 take no part.
  struct Sums {
    std::int64_t items = 0;
    double weight = 0;
    double squared_weight = 0;
    int gold = 0;     ///< The items with a gold label.
    int members = 1;  ///< The member rows of each item.
    Vector rows{};
    Vector cells{};
    Vector scores{};   ///< Of the rows of the `ScoreModel`, if there is one.
    Vector watched{};  ///< Of the profile's columns, for the first `kMostWatchedSamples`.

    [[nodiscard]] double effective_size() const { return weight / squared_weight * weight; }
  };
  std::vector<Sums> sums{};
  bool is_weighted = false;
  RowStore store{};       ///< Packed rows, each followed by its weight if there are weights.
  RowStore gold_store{};  ///< For each item with a gold label: that, its weight, and its scores.
};

}  // namespace ordq
