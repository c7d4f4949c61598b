#pragma once

#include "classify/classifier.hpp"

namespace ordq::kinds {

ClassifierKind logistic_regression();
ClassifierKind decision_tree();
ClassifierKind random_forest();
ClassifierKind support_vector_machine();
ClassifierKind boosted_trees();
ClassifierKind naive_bayes();
ClassifierKind gaussian_process();
ClassifierKind all_thresholds();
ClassifierKind immediate_thresholds();
ClassifierKind ordinal_ridge();
ClassifierKind least_absolute_deviation();

// These two stand in for the job's classifiers where a method brings its own.

/// Labels each item with one of at most `cells` leaves of an unweighted Gini tree.
ClassifierSpec cell_tree(int cells);
/// Fits nothing, and passes each item's features on.
ClassifierSpec no_classifier();

}  // namespace ordq::kinds
