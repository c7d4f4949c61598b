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
};

/// The baseline that tables add under the protocol `natural`, in place of a method's name.
inline constexpr std::string_view kTrainingShares = "training shares";

/// One method's errors, repeat after repeat, so that those of two methods pair up.
struct TestErrors {
  Reals all;
  Reals repeat_means;

  /// What a test may take for independent: samples of one split share its classifier and pools.
  [[nodiscard]] const Reals& units() const { return repeat_means.size() > 1 ? repeat_means : all; }
};
/// The method must have a winner in every repeat.
TestErrors test_errors(const Result& result, const Contest& contest, const Measure& measure);

/// The test errors of these methods' winners, each tested against the best of them.
ScoreColumn test_scores(const ColumnSource& source, const Names& methods);

/// One trial's validation errors; nothing if it failed. Throws InputError if the measure is not
/// recorded.
std::optional<Score> score_of_trial(const ColumnSource& source, int trial);

/// A table for each protocol and measure, with a row for each data set. `methods` has a column for
/// each of the sources.
std::vector<Comparison> by_dataset(const Comparison& methods,
                                   const std::vector<ColumnSource>& sources,
                                   const std::vector<Result>& results);

/// The validation errors of every trial.
Comparison compare_trials(const std::vector<Result>& results,
                          const std::vector<ColumnSource>& sources);

/// Each trial's setting, without the parameters that all of its method's trials have alike.
Names short_settings(const Result& result);

}  // namespace ordq
