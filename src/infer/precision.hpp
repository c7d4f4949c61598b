#pragma once

// What the answers are worth: how small a change they can show, and how many labels would help.

#include "infer/findings.hpp"
#include "infer/score_model.hpp"

namespace ordq {

/// Sets the findings' `residual_covariance`, if they have intervals and could take gold labels.
void prepare_precision(Findings& findings, const ScoreModel& model);

/// The mean, or else the last combination, or else the class that varies most.
int leading_quantity(const Findings& findings);

/// Of one quantity, in the sample or the difference with the median margin.
struct Precision {
  /// Half the width of an interval; or if the findings have differences, the least significant one.
  double margin = 0;
  /// Whether no change shows: some difference is not significant, or all intervals overlap.
  bool hides_changes = false;
  /// The further random gold labels in each sample that would halve the estimates' own error. It is
  /// 0 if the sampling of the rows is the larger error, which labels cannot lessen.
  int gold = 0;
  double margin_with_gold = 0;
};

/// Empty without `prepare_precision`, or if the quantity is known exactly.
std::optional<Precision> precision_of(const Findings& findings, int quantity);

}  // namespace ordq
