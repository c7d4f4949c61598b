#pragma once

// A classifier together with the options that wrap it.

#include "classify/classifier.hpp"

namespace ordq {

/// A class that is absent from `set` gets posterior 0, and a fit on one class always predicts it.
Record fit_classifier(const ClassifierSpec& spec, const TrainingSet& set, const Key& seed);

/// The same with calibration, on these folds in place of random ones.
Record fit_calibrated(const ClassifierSpec& spec, const TrainingSet& set, const Labels& folds,
                      const Key& seed);

ClassifierPtr restore_classifier(const ClassifierSpec& spec, const Record& state);

/// A rough guess of the seconds that `fit_classifier` takes.
double fit_cost(const ClassifierSpec& spec, const ProblemSize& size);

}  // namespace ordq
