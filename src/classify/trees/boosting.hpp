#pragma once

// XGBoost's C interface. Everything runs on the calling thread.

#include "classify/classifier.hpp"
#include "classify/trees/booster.hpp"

namespace ordq {

using BoostHandle = std::unique_ptr<void, int (*)(void*)>;

/// Boosted trees as they grow.
class Boosting {
 public:
  /// `targets` and `weights` have an entry for each of the set's items. `options` are XGBoost's.
  Boosting(const TrainingSet& set, const Vector& targets, const Vector& weights,
           const std::vector<std::pair<const char*, Value>>& options);

  void add_round();
  /// XGBoost's own outputs for the set's items. Needs one output.
  [[nodiscard]] Vector fitted_outputs() const;
  /// Without the base score.
  [[nodiscard]] Booster trees(int outputs) const;

 private:
  Matrix origin_;
  BoostHandle training_;
  BoostHandle booster_;
  int rounds_ = 0;
};

/// From a Booster's state, or from one that holds XGBoost's own JSON, as up to ordq 0.3.0.
Booster restore_booster(const Record& state);

/// "XGBoost 1.7.4".
std::string boosting_library();

}  // namespace ordq
