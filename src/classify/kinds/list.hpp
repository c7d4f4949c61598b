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
ClassifierKind ordinal_boosting();
ClassifierKind ordinal_ridge();
ClassifierKind least_absolute_deviation();

// These stand in for a classifier where a method brings its own, or the user another model's
// output.

/// Labels each item with one of at most `cells` leaves of an unweighted Gini tree.
ClassifierSpec cell_tree(int cells);
/// Fits nothing, and passes each item's features on.
ClassifierSpec no_classifier();
/// Fits nothing, and takes the features for posteriors, or else for one-hot labels.
ClassifierSpec given_scores(bool posteriors);

bool is_given(const ClassifierSpec& spec);
/// Whether it gives posteriors, of its own or another model's.
bool has_posteriors(const ClassifierSpec& spec);

}  // namespace ordq::kinds
