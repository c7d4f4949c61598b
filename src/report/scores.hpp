#pragma once

// What the kinds of table are built from.

#include "report/comparison.hpp"

namespace ordq {

/// A column without scores, and where to find them in its file.
struct ColumnSource {
  ScoreColumn column;
  const Result* result;
  /// Its protocol, and the winners that the measure chose, or else the first one.
  Contest contest;
  int measure;
};

/// The test errors of these methods' winners, each tested against the best of them.
ScoreColumn test_scores(const ColumnSource& source, const Names& methods);

/// One trial's validation errors; nothing if it failed.
std::optional<Score> score_of_trial(const ColumnSource& source, int trial);

/// The validation errors of every trial.
Comparison compare_trials(const std::vector<Result>& results,
                          const std::vector<ColumnSource>& sources);

/// Each trial's setting, without the parameters that all of its method's trials have alike.
Names short_settings(const Result& result);

}  // namespace ordq
