#pragma once

#include <optional>

#include "store/result.hpp"

namespace ordq {

/// The errors of one method or trial under one protocol.
struct Score {
  double mean = 0;
  double deviation = 0;  ///< Over the samples of all repeats.
  double spread = 0;     ///< The standard deviation of the repeats' means; NaN with one repeat.
  double p_value = 1;    ///< Against the column's lowest mean; NaN for a trial.
  bool bold = false;     ///< For a trial: whether it won.
  std::string chosen{};  ///< The winner's setting, for each repeat; or the trial's.
};

struct ScoreColumn {
  std::string dataset{};
  std::string protocol{};
  Measure measure{};
  std::string selected_by{};
  int repeats = 1;
  double epsilon = 0;
  /// For each of the table's rows; nothing if the file lacks it or all its trials failed.
  std::vector<std::optional<Score>> scores{};
  std::optional<Score> uniform{};  ///< Of always guessing equal shares.
};

/// One table: methods or trials, against data sets, protocols and measures.
struct Comparison {
  bool of_trials = false;  ///< If so, the errors are those of validation.
  Names methods{};
  Names labels{};
  Names settings{};  ///< What tells the rows apart; empty if the table does not show it.
  std::vector<ScoreColumn> columns{};

  /// The labels of its measures.
  [[nodiscard]] Names measures() const;
};

/// The measures that chose winners and that all files have.
Names default_measures(const std::vector<Result>& results);

/// A column without scores, and where to find them in its file.
struct ColumnSource {
  ScoreColumn column;
  const Result* result;
  Contest
      contest;  ///< Its protocol, and the winners that the measure chose, or else the first one.
  int measure;
};
/// By file, protocol and measure. Throws InputError if a measure is unknown or does not suit a
/// file's classes.
std::vector<ColumnSource> list_columns(const std::vector<Result>& results, const Names& measures);

/// The test errors of each method's winners. Throws InputError if a file has none.
Comparison compare_winners(const std::vector<Result>& results, const Names& measures);

/// The validation errors of every trial.
Comparison compare_trials(const std::vector<Result>& results, const Names& measures);

/// One table with these measures side by side; or with none, one for each default measure.
std::vector<Comparison> compare_all(const std::vector<Result>& results, const Names& measures = {},
                                    bool of_trials = false);

}  // namespace ordq
