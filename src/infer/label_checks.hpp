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

/// The warnings of each label's quantifier as one list. Where several labels are rare, as misspelt
/// codes are, one warning stands for all of theirs.
Notices warnings_of_labels(const LabelSets& sets, std::vector<Notices> by_label);

/// Balanced class weights give the posteriors of equal shares. This warns if the method takes them
/// for those of uneven training shares.
Notices warn_of_balanced_weights(const Recipe& recipe, const Vector& training_shares);

/// For each class, the column of `posteriors` that fits it, if the labels show beyond chance that
/// the present order is wrong. Every class needs an item.
/// It compares one-vs-rest AUCs. A class's true posterior has the highest AUC for that class,
/// however weak or imbalanced it is.
std::optional<Items> better_column_order(const Matrix& posteriors, const Labels& labels);

// In these two, `rows` are the represented labelled items.

/// A warning for the pairs of classes whose labelled items the model scores alike.
Notices warn_of_alike_classes(const Labelled& labelled, const ItemRows& rows, const Names& classes);

/// A warning if the method solves q = Mp, and two mixes p give the same q within the sampling noise
/// of M. A method's own intervals show this, so such a method gets no warning.
Notices warn_of_rank_deficiency(const Method& method, const Labelled& labelled,
                                const std::shared_ptr<const ItemRows>& rows, const Names& classes);

}  // namespace ordq
