#pragma once

#include "data/dataset.hpp"
#include "table/known_values.hpp"

namespace ordq {

/// Counts of the predictions that are blank or not a class.
struct OtherAnswers {
  std::int64_t rows = 0;  ///< All that were looked at.
  std::int64_t count = 0;
  std::int64_t unknown = 0;  ///< Those of them that fall into the last cell.
  Names examples{};          ///< A few of those answers.

  OtherAnswers& operator+=(const OtherAnswers& more);
  /// The text of a note. Empty if there is nothing to say.
  [[nodiscard]] std::string text() const;
};

/// Reads another model's output, in place of features: its probabilities, or its labels.
/// Labels are counted in cells: the classes, then `other_answers`, then one for any further answer.
struct GivenScores {
  /// For each class, the feature that holds its probability. Of two classes, the first may have -1
  /// for the rest. Empty if the model gives labels, which are then the rows' text.
  Items columns{};
  Names labels{};  ///< By class, as predictions spell them.
  Reals cuts{};    ///< If any, predictions that are numbers are cut like the labels.
  /// The labelled file's predictions that are no class, as canonical names. A blank is empty.
  Names other_answers{};
  Aliases aliases{};             ///< Of `answers()`.
  bool matched_by_name = false;  ///< Whether the names gave `columns`. Known only while fitting.
  /// For one of several labels, the separator of the predicted codes. The second class is the code.
  std::string code_separator{};

  /// Matches the data's features with its classes: by name where the names tell, or else in order.
  static GivenScores of_posteriors(const Dataset& data, Notices& notices);
  /// Gives a cell to each of the most frequent other answers. Throws InputError if most
  /// predictions are distinct, as scores and free text are.
  static GivenScores of_predictions(const Dataset& data, const Reals& cuts, Notices& notices);

  [[nodiscard]] bool are_predictions() const { return columns.empty(); }
  /// What each cell but the last stands for.
  [[nodiscard]] Names answers() const;
  [[nodiscard]] int cells() const { return count_of(labels) + count_of(other_answers) + 1; }

  /// Rows x classes of probabilities, or rows x cells with one 1 each. Throws InputError at a row
  /// whose numbers are no probabilities.
  [[nodiscard]] Matrix read(const Rows& rows) const;
  /// For predictions: 1 for each row that is blank or in the last cell, and else 0.
  [[nodiscard]] Vector losses(const Labels& row_cells) const;
  /// The answers that these cells stand for, each once.
  [[nodiscard]] Names answers_in(const Labels& row_cells) const;
  /// All zero for probabilities.
  [[nodiscard]] OtherAnswers count_other_answers(const Rows& rows) const;
};

/// The column of each class, where the names agree but for what all of them start or end with, as
/// `p_low` and `p_high` do with `low` and `high`. Otherwise empty.
Items positions_by_name(const Names& columns, const Names& classes);

}  // namespace ordq
