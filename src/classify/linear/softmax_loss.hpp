#pragma once

#include "classify/classifier.hpp"

namespace ordq {

/// Logistic regression: a row per output, with the weights of the features and then the intercept.
/// There is an output per class, but two classes have one, that of class 1. It minimises
///   sum_i weight_i (-ln s_{y_i}(x_i)) + sum(W^2) / (2 C), with free intercepts.
Matrix fit_softmax(const TrainingSet& set, const Vector& class_weights, double c);

/// A fit for each of several similar weightings of the items, such as folds. Each starts from the
/// one before, and ends within about `tolerance` times its least loss.
std::vector<Matrix> fit_softmax_in_turn(const TrainingSet& set, std::span<const Vector> weightings,
                                        double c, double tolerance);

}  // namespace ordq
