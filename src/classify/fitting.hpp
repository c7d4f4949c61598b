#pragma once

// A classifier together with the options that wrap it. From the inside out, these are
// calibration, one against the rest, and the ensemble.

#include "classify/classifier.hpp"

namespace ordq {

/// The options of every classifier with posteriors, with its own default for the calibration.
ParamTable wrapper_params(const std::string& calibration = "none", int calibration_folds = 5);

/// The folds of the ensemble, or 0 for none.
int ensemble_folds(const ClassifierSpec& spec);
/// Whether methods are to see only the mean posteriors of the ensemble, and not its members.
bool averages_posteriors(const ClassifierSpec& spec);
/// The same classifier without `average`, which makes no difference to its fits or their seeds.
ClassifierSpec without_average(ClassifierSpec spec);
/// The same classifier as one member of its ensemble.
ClassifierSpec without_ensemble(ClassifierSpec spec);
/// The same classifier without what makes no difference to two classes, so that it shares its fits.
ClassifierSpec for_two_classes(ClassifierSpec spec);

/// How often the options call the kind's `fit`. These single fits are independent of each other,
/// and the classifier's state is the union of theirs.
int single_fits(const ClassifierSpec& spec, int classes);
Record fit_single(const ClassifierSpec& spec, const TrainingSet& set, const Key& seed, int single);

ClassifierPtr restore_classifier(const ClassifierSpec& spec, const Record& state);

/// A rough guess of the seconds that all single fits take.
double fit_cost(const ClassifierSpec& spec, ProblemSize size);

}  // namespace ordq
