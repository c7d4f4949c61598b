// These stand in for a classifier where a method brings its own, or the user another model's
// output.

#pragma once

#include "classify/classifier.hpp"

namespace ordq::kinds {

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
