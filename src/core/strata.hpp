#pragma once

#include "core/types.hpp"

namespace ordq {

/// What a split must respect: every class is spread over the parts, and no group is divided.
struct Strata {
  int classes = 0;
  Labels labels{};
  Partition groups{};  ///< Empty if items are not grouped.

  [[nodiscard]] Strata subset(ItemsView items) const {
    return {.classes = classes, .labels = pick(labels, items), .groups = pick(groups, items)};
  }
  [[nodiscard]] std::vector<int> sizes() const { return class_sizes(labels, classes); }
  [[nodiscard]] Vector shares() const { return as_vector(sizes()) / count_of(labels); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & classes & labels & groups;
  }
};

}  // namespace ordq
