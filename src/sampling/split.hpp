#pragma once

#include "core/key.hpp"
#include "core/strata.hpp"

namespace ordq {

/// Disjoint, ascending row numbers.
struct Pools {
  Items train{};
  Items validation{};
  Items test{};
};

/// Takes `train` items for training and halves the rest. A class with three items or more is in
/// every pool. With groups, sizes and shares are as near as whole groups allow.
Pools split_pools(const Strata& strata, int train, const Key& seed);

/// Tests on one group, and gives about `train_share` of the other items to training.
Pools leave_group_out(const Strata& strata, int group, double train_share, const Key& seed);

/// A random choice of `counts` items of each class, in ascending order. With the same seed, smaller
/// counts choose a subset.
Items choose_by_class(const Strata& strata, const std::vector<int>& counts, const Key& seed);

/// Gives each item, with the chance `noise`, one of the other classes. The first of each class
/// keeps its label, so that none vanishes. `names` identify the items for their draws.
void add_label_noise(Strata& strata, ItemsView names, double noise, const Key& seed);

/// Replaces survey weights by repetition: each item occurs as often as its weight says, by
/// systematic sampling within its class. Copies of an item form a group, so that they share a fold.
/// Returns the items that `strata` now describes. Equal weights give each item once.
Items resample_by_weight(Strata& strata);

/// `count` of the positions below `size`, or all, in ascending order. With the same seed, a smaller
/// count chooses a subset.
Items choose_at_random(int count, int size, const Key& seed);

/// The fold of each item.
Partition assign_folds(const Strata& strata, int folds, const Key& seed);

/// 1 for each item that is held out: of each class rint(share * its size), but at least one and
/// never all.
Partition assign_holdout(const Strata& strata, double share, const Key& seed);

}  // namespace ordq
