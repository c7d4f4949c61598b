#pragma once

#include <optional>

#include "store/result.hpp"

namespace ordq {

/// The test errors of one method under one protocol.
struct Score {
  double mean = 0;
  double deviation = 0;  ///< Over the samples of all repeats.
  double spread = 0;     ///< The standard deviation of the repeats' means; NaN with one repeat.
  double p_value = 1;    ///< Against the column's lowest mean.
  bool bold = false;
  std::string chosen{};  ///< The winner's setting, for each repeat.
};

struct ScoreColumn {
  std::string dataset{};
  std::string protocol{};
  std::string selected_by{};
  int repeats = 1;
  /// For each of the comparison's methods; nothing if the file lacks it or all its trials failed.
  std::vector<std::optional<Score>> scores{};
  Score uniform{};  ///< Of always guessing equal shares.
};

/// One table: methods against data sets and protocols, in one measure.
struct Comparison {
  Measure measure;
  Names methods{};
  Names labels{};
  std::vector<ScoreColumn> columns{};
};

/// Takes the winners that `measure` chose or, if it chose none, those of a file's first selection
/// measure. Throws InputError if the measure is unknown or does not suit a file's classes.
Comparison compare(const std::vector<Result>& results, const std::string& measure);

/// A table for each measure. With none, for those that chose winners and that all files have.
std::vector<Comparison> compare_all(const std::vector<Result>& results, const Names& measures = {});

}  // namespace ordq
