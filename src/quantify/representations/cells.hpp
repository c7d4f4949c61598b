#pragma once

// The unfolding methods count items in cells: a classifier's labels, or the leaves of a tree.

#include "quantify/method.hpp"

namespace ordq {

/// `cells`, `holdout` and `folds`.
ParamTable cell_params();

ModelRecipe cell_model(const Params& params);

}  // namespace ordq
