// These stand in for a classifier where a method brings its own, or the user another model's
// output.

#pragma once

#include "classify/classifier.hpp"

namespace ordq::kinds {

/// Labels each item with one of at most `cells` leaves of an unweighted Gini tree.
ClassifierSpec cell_tree(int cells);
/// Fits nothing, and passes each item's features on.
ClassifierSpec no_classifier();
/// The same with the sparse features too, and what it gives.
ClassifierSpec all_features();
Scores features_of(const Features& features, ItemsView items);

/// Fits nothing, and takes the features for posteriors, or else for one-hot labels.
ClassifierSpec given_scores(bool posteriors);

/// Restores the fits of a plug-in, and cannot make any. A state is that of `PackedTrees`, or else
/// has a network's `layers`, each `layer/N` as `LinearMap` takes it, and their `activation`.
const ClassifierKind& exported_classifier(const std::string& name);
/// `file.py:Class` or `module:Class`.
inline bool names_plugin(std::string_view name) { return name.find(':') != std::string_view::npos; }

/// One of the others, or the probes; null for any other name.
const ClassifierKind* find_stand_in(std::string_view name);

}  // namespace ordq::kinds
