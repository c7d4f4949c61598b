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

/// The fold of each item.
Partition assign_folds(const Strata& strata, int folds, const Key& seed);

/// 1 for each item that is held out: of each class rint(share * its size), but at least one and
/// never all.
Partition assign_holdout(const Strata& strata, double share, const Key& seed);

}  // namespace ordq
