#pragma once

#include <functional>

#include "classify/classifier.hpp"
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

// A classifier that gives posteriors, calibrated if its parameters say so.

/// 0 without calibration.
int calibration_folds(const ClassifierSpec& spec);

/// The single fit without one calibration fold, or without calibration the only one, number 0.
/// A class that is absent from `set` gets posterior 0, and a fit on one class always predicts it.
Record fit_calibrated(const ClassifierSpec& spec, const TrainingSet& set, const Key& seed,
                      int fold);
/// The same on these folds in place of random ones.
Record fit_calibrated(const ClassifierSpec& spec, const TrainingSet& set, const Partition& folds,
                      const Key& seed, int fold);

ClassifierPtr restore_calibrated(const ClassifierKind& kind, const Record& state);

}  // namespace ordq
