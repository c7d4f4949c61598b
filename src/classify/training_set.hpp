#pragma once

#include "classify/features.hpp"
#include "core/params.hpp"
#include "sampling/split.hpp"

namespace ordq {

/// The items to fit on. `strata` has an entry for each of `items`.
struct TrainingSet {
  const Features& features;
  Items items;
  Strata strata;

  [[nodiscard]] TrainingSet subset(ItemsView positions) const {
    return {
        .features = features, .items = pick(items, positions), .strata = strata.subset(positions)};
  }
  /// The same items in two classes: 1 for those of class `label`, and 0 for the rest.
  [[nodiscard]] TrainingSet against_rest(int label) const;
  /// Of each dense feature, dividing by the count.
  [[nodiscard]] Vector means() const;
  [[nodiscard]] Vector variances() const;
};

Param class_weight_param();

/// The weight of an item of each class that gives all classes the same total; the mean is 1.
Vector balancing_weights(const Strata& strata);

/// The weight of an item of each class, as `class_weight` asks.
Vector class_weights(const Strata& strata, const Params& params);

}  // namespace ordq
