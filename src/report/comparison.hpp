#pragma once

#include <optional>

#include "measure/intervals.hpp"
#include "store/result.hpp"

namespace ordq {

/// The errors of one method or trial under one protocol.
struct Score {
  double mean = 0;
  double deviation = 0;  ///< Over the samples of all repeats.
  double spread = 0;     ///< The standard deviation of the repeats' means; NaN with one repeat.
  double p_value = 1;    ///< Against the column's best mean; NaN for a trial.
  bool bold = false;     ///< For a trial: whether it won.
  std::string chosen{};  ///< The winner's setting, for each repeat; or the trial's.
  std::optional<double> change{};  ///< Against the first classifier, as a share of its mean.
  std::optional<IntervalScore> intervals{};
  std::optional<double> seconds{};  ///< Of the tasks that served this method alone.
};

struct ScoreColumn {
  std::string dataset{};
  std::string protocol{};
  Measure measure{};
  std::string selected_by{};
  int repeats = 1;
  int sample_size = 0;  ///< 0 if the samples differ in it.
  /// For each of the table's rows; nothing if the file lacks it or all its trials failed.
  std::vector<std::optional<Score>> scores{};
  Names methods{};                 ///< The method behind each of those.
  std::string heading{};           ///< Its method, if the columns are methods.
  std::optional<Score> uniform{};  ///< Of always guessing equal shares.

  [[nodiscard]] bool has_intervals() const {
    return std::ranges::any_of(scores, [](const auto& score) { return score && score->intervals; });
  }
};

/// What the rows of a table are.
enum class RowKind : std::uint8_t {
  kMethods,
  kSettings,     ///< Methods with their winners' settings, the best first. It has one column.
  kClassifiers,  ///< Its columns are methods.
  kDatasets,     ///< Its columns are methods.
  kTrials,       ///< Its errors are those of validation.
};

/// How the methods of a table by data set do over the data sets that all of them have scores on.
struct Standings {
  struct Entry {
    double mean;
    double rank;
    int wins;
    std::optional<double> seconds;
    bool near_best_mean;  ///< By Wilcoxon's test over the data sets.
    bool near_best_rank;  ///< By Friedman's test, and then Nemenyi's.
  };
  std::vector<std::optional<Entry>> methods{};  ///< By column.
  int datasets = 0;
  double friedman_p_value = 1;
  double critical_difference = 0;

  [[nodiscard]] bool ranks_differ() const { return friedman_p_value < 0.05; }
};

/// What the user may choose of a table's look.
struct TableStyle {
  std::optional<int> digits{};
  std::optional<bool> deviation{};  ///< Whether a cell has more than its mean.
  std::string label{};              ///< For LaTeX.
};

/// One table: its rows against data sets, protocols and measures.
struct Comparison {
  RowKind kind = RowKind::kMethods;
  Names labels{};
  Names settings{};  ///< What tells the rows apart; empty if the table does not show it.
  std::vector<ScoreColumn> columns{};
  TableStyle style{};

  // These are for a table by data set.
  std::string sweep{};  ///< The values from the job's lists that all its rows share: "size=100".
  std::optional<Standings> standings{};
  std::map<std::string, Names> left_out{};  ///< The data sets that do not count there, by cause.

  /// The labels of its measures.
  [[nodiscard]] Names measures() const;
};

/// Which errors to show. An empty list means all protocols, or the measures that chose winners.
struct Choice {
  Names measures{};
  Names protocols{};
};

/// Prints the method or data set `from`, in any letter case, as `to`. Throws InputError if no table
/// has it.
void rename(std::vector<Comparison>& tables, const std::string& from, const std::string& to);

/// Data sets for a job that has several, and otherwise methods.
inline RowKind usual_rows(const std::vector<Result>& results) {
  return std::ranges::any_of(results, &Result::one_of_several) ? RowKind::kDatasets
                                                               : RowKind::kMethods;
}

/// Measures that are asked for stand side by side; otherwise each gets its own table.
/// Throws InputError if the files lack what is asked for.
std::vector<Comparison> compare_all(const std::vector<Result>& results, const Choice& choice = {},
                                    RowKind kind = RowKind::kMethods);

}  // namespace ordq
