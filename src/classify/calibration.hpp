#pragma once

#include <functional>

#include "core/params.hpp"
#include "core/record.hpp"

namespace ordq {

/// `calibration` and `calibration_folds`, with a classifier's own defaults.
ParamTable calibration_params(const std::string& method, int folds);

/// A classifier's score for one class, and whether the item is of that class.
struct ScoredEvent {
  double score;
  bool happened;
};

/// Fits a map from score to probability; `method` is "sigmoid" or "isotonic".
Record fit_calibration(const std::string& method, const std::vector<ScoredEvent>& events);

using CalibrationMap = std::function<double(double)>;
CalibrationMap restore_calibration(const Record& state);

}  // namespace ordq
