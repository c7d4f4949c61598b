#include "classify/division.hpp"

#include <algorithm>

namespace ordq {

void lend_missing_classes(const Strata& strata, Items& items) {
  const std::vector<int> sizes = class_sizes(pick(strata.labels, items), strata.classes);
  const auto own = std::ssize(items);
  for (int item = 0; item < count_of(strata.labels); ++item) {
    if (sizes[strata.labels[item]] == 0) items.push_back(item);
  }
  std::ranges::inplace_merge(items, items.begin() + own);
}

Param holdout_param() {
  return real_param(
      "holdout", kDefaultHoldout, {.low = 0, .high = 1, .open_high = true},
      "share of the training pool that is held out from the classifier; 0 reuses all");
}

ParamTable validation_params() {
  Param holdout = holdout_param();
  holdout.derive = [](const Params& given) {
    return given.has("folds") ? std::nullopt : std::optional<Value>(kDefaultHoldout);
  };
  Param folds = integer_param("folds", 2, {.low = 2, .high = 100},
                              "number of cross-validation folds, in place of `holdout`");
  folds.derive = [](const Params&) { return std::optional<Value>(); };
  folds.derived_default = "unset";
  return {holdout, folds};
}

ParamTable cross_fitting_params(std::int64_t usual_folds) {
  ParamTable params = validation_params();
  Param& holdout = params.front();
  holdout.derive = [](const Params&) { return std::optional<Value>(); };
  holdout.derived_default = "unset";
  Param& folds = params.back();
  folds.derive = [usual_folds](const Params& given) {
    return given.has("holdout") ? std::nullopt : std::optional<Value>(usual_folds);
  };
  folds.derived_default = to_text(usual_folds);
  return params;
}

Validation validation_of(const Params& params) {
  return {.holdout = params.has("holdout") ? params.real("holdout") : 0,
          .folds = params.has("folds") ? params.integer("folds") : 0};
}

Part part_without(const Strata& strata, const Partition& assignment, int scored) {
  Part part;
  for (int item = 0; item < count_of(assignment); ++item) {
    (assignment[item] == scored ? part.scored : part.fitting).push_back(item);
  }
  lend_missing_classes(strata, part.fitting);
  return part;
}

std::vector<Part> divide(const Strata& strata, const Validation& validation, const Key& seed) {
  const Key own_seed = seed.with("division", validation.key());
  if (validation.folds > 0) {
    const Partition folds = assign_folds(strata, validation.folds, own_seed);
    std::vector<Part> parts;
    parts.reserve(validation.folds);
    for (int fold = 0; fold < validation.folds; ++fold) {
      parts.push_back(part_without(strata, folds, fold));
    }
    return parts;
  }
  if (validation.holdout > 0) {
    Part part = part_without(strata, assign_holdout(strata, validation.holdout, own_seed), 1);
    lend_missing_classes(strata, part.scored);
    return {part};
  }
  const Items all = all_items(count_of(strata.labels));
  return {{.fitting = all, .scored = all}};
}

}  // namespace ordq
