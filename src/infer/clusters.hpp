#pragma once

// Labelled rows that are not independent: those of one group, and copies of one row.

#include "classify/model.hpp"
#include "data/dataset.hpp"

namespace ordq {

/// The data's groups. Without any, if many rows are copies of others, a cluster for each distinct
/// row, which a note says. Otherwise empty.
Labels clusters_of(const Dataset& data, Notices& notices);

/// Kish's design effect: how much more a mean varies than if the items were independent. It is the
/// larger of that of the class shares and that of the scores within the classes, and at least 1.
/// `clusters` has an entry for each labelled item, or is empty.
double design_effect(const Labelled& labelled, const Partition& clusters);

}  // namespace ordq
