#pragma once

#include "infer/recipe.hpp"
#include "workflow/model_tasks.hpp"

namespace ordq {

/// The rows of a pool in their order, each scored by the fit that lacks its fold.
struct OutOfFold {
  Strata strata{};
  Scores scores{};
  bool measures_drift = false;

  [[nodiscard]] Scores scores_of(const Items& items) const;
  [[nodiscard]] Labelled labelled(const Items& items) const;
  /// Of each item, after calibration, and weighted so that every class counts the same.
  [[nodiscard]] Vector brier_scores() const;
};

/// Gives the `OutOfFold` of the recipe's classifier, from the same fits as its final model.
TaskPtr out_of_fold_task(const Training& training, const Recipe& recipe);

}  // namespace ordq
