#pragma once

// A classifier that gives posteriors, calibrated if its parameters say so.

#include "classify/classifier.hpp"

namespace ordq {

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
