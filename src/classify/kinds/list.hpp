#pragma once

#include "classify/classifier.hpp"

// The function behind each classifier, in the order of `ordq methods`. The first is the default.
#define ORDQ_CLASSIFIERS(KIND) \
  KIND(logistic_regression)    \
  KIND(decision_tree)          \
  KIND(random_forest)          \
  KIND(regression_and_forest)  \
  KIND(support_vector_machine) \
  KIND(boosted_trees)          \
  KIND(naive_bayes)            \
  KIND(gaussian_process)       \
  KIND(all_thresholds)         \
  KIND(immediate_thresholds)   \
  KIND(ordinal_boosting)       \
  KIND(ordinal_ridge)          \
  KIND(least_absolute_deviation)

namespace ordq::kinds {

#define ORDQ_DECLARE(function) ClassifierKind function();
ORDQ_CLASSIFIERS(ORDQ_DECLARE)
#undef ORDQ_DECLARE

}  // namespace ordq::kinds
