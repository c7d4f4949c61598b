#pragma once

// From the validation of trials to a winner.

#include "measure/intervals.hpp"
#include "measure/statistics.hpp"

namespace ordq {

/// How a trial did on some validation samples.
struct ValidationSummary {
  std::vector<Summary> errors{};  ///< By measure.
  std::optional<IntervalScore> intervals{};
};

/// `values` are the `TrialValues` of validation, with this many measures.
ValidationSummary summarise_validation(const Matrix& values, const Items& samples, int measures);

/// The position of the winner by this measure, the first on a tie. A trial that failed is null; if
/// all did, the result is -1. If the measure `is_score`, its distance from 1 is the error.
///
/// The least error wins among the trials whose intervals hold, or else the best coverage. They hold
/// from 93% on, which allows for the pool's sampling error. Intervals that are wider than 97% needs
/// often leave the error as it is, so each point above that counts as 5% more error.
int best_trial(std::span<const ValidationSummary* const> trials, int measure,
               bool is_score = false);

}  // namespace ordq
