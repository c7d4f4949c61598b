#pragma once

// Replacing a method's estimate by a posterior that knows more.

#include "infer/sample_estimate.hpp"

namespace ordq {

/// The update of a normal prior by a normal observation.
struct Innovation {
  Matrix precision;
  double log_evidence;  ///< Up to a constant.
};
/// `covariance` is that of the `surprise`: the observation less its expectation.
Innovation innovation_of(const Vector& surprise, const Matrix& covariance);

/// The posterior under one hypothesis.
struct Hypothesis {
  double log_chance;
  JointNormal posterior;
};

/// They sum to 1.
Vector chances_of(const std::vector<Hypothesis>& hypotheses);

/// Sets the distribution of the sample's rows to the mixture. No share falls below
/// `known`, which is what the gold labels alone amount to.
void revise(SampleEstimate& estimate, const std::vector<Hypothesis>& hypotheses,
            const Vector& known);

}  // namespace ordq
