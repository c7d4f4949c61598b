#pragma once

#include "classify/classifier.hpp"

namespace ordq {

ClassifierKind decision_tree();

/// Labels each item with one of at most `cells` leaves of an unweighted Gini tree.
ClassifierSpec cell_tree(int cells);

}  // namespace ordq
