#pragma once

// Checks of the labelled data. Their warnings are kept in the model.

#include "infer/quantifier.hpp"

namespace ordq {

/// Warns of rare classes, and of given posteriors in the wrong order. `method` is the one that the
/// user named, or null. Throws InputError if it trusts given scores that do not match the classes.
Notices check_labelled_data(const Dataset& data, const Preprocessor& preprocessor,
                            const Method* method);

/// A warning for each class with under ten of these rows.
Notices warn_of_rare_classes(const Dataset& data, const Items& rows);

/// Balanced class weights give the posteriors of equal shares. This warns if the method takes them
/// for those of uneven training shares.
Notices warn_of_balanced_weights(const Recipe& recipe, const Vector& training_shares);

}  // namespace ordq
