#pragma once

#include "core/params.hpp"
#include "sampling/split.hpp"

namespace ordq {

/// How the training pool is shared between fitting a classifier and measuring it.
/// With both at 0, the whole pool does both.
struct Validation {
  double holdout = 0;
  int folds = 0;

  auto operator<=>(const Validation&) const = default;
  [[nodiscard]] Key key() const { return Key().with(holdout, folds); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & holdout & folds;
  }
};

inline constexpr double kDefaultHoldout = 0.334;

Param holdout_param();
/// `holdout` and `folds`, of which a setting has one.
ParamTable validation_params();
/// The same, but with this many folds by default.
ParamTable cross_fitting_params(std::int64_t usual_folds = 10);
Validation validation_of(const Params& params);

/// One part of the training pool to fit on, and the part that this fit then scores.
struct Part {
  Items fitting;
  Items scored;
};

/// One part for a hold-out or the whole pool, and one for each fold otherwise. It depends on the
/// seed and `validation` alone, so that methods share their fits.
std::vector<Part> divide(const Strata& strata, const Validation& validation, const Key& seed);

/// Adds to the ascending `items` all those of the classes that they lack.
void lend_missing_classes(const Strata& strata, Items& items);

/// The part that scores the items whose entry in `assignment` is `scored`. A class that would be
/// missing from the fit is lent to it.
Part part_without(const Strata& strata, const Partition& assignment, int scored);

}  // namespace ordq
