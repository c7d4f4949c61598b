#pragma once

#include "core/types.hpp"

namespace ordq {

/// What a split must respect: every class is spread over the parts, and no group is divided.
struct Strata {
  int classes = 0;
  Labels labels{};
  Partition groups{};              ///< Empty if items are not grouped.
  std::vector<double> weights{};   ///< Survey weights, or empty. They move no split and no fit.
  bool groups_are_samples = true;  ///< False if they only keep the copies of a row together.

  [[nodiscard]] Strata subset(ItemsView items) const {
    return {.classes = classes,
            .labels = pick(labels, items),
            .groups = pick(groups, items),
            .weights = pick(weights, items),
            .groups_are_samples = groups_are_samples};
  }
  [[nodiscard]] std::vector<int> sizes() const { return class_sizes(labels, classes); }
  [[nodiscard]] Vector shares() const {
    Vector sums = Vector::Zero(classes);
    for (int item = 0; const int label : labels)
      sums[label] += weights.empty() ? 1 : weights[item++];
    return sums / sums.sum();
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & classes & labels & groups & weights & groups_are_samples;
  }
};

}  // namespace ordq
