#pragma once

#include <cstdint>
#include <optional>

#include "core/error.hpp"
#include "core/record.hpp"
#include "core/sparse.hpp"

namespace ordq {

/// The cells of one column. Each is a number or a word; a missing value is a word, too.
struct Column {
  std::string name{};
  Reals numbers{};  ///< NaN where the cell is a word.
  Labels words{};   ///< Places in `spellings`, and -1 for a number. Empty if all are numbers.
  Names spellings{};
  bool declared = false;  ///< If so, the file lists its values: `NA` is one, and `a` is not `A`.

  [[nodiscard]] bool is_word(int row) const { return !words.empty() && words[row] >= 0; }
  [[nodiscard]] std::string text(int row) const;
  [[nodiscard]] bool means_missing(std::string_view spelling) const;
};

/// What any reader makes of a file.
struct Table {
  std::string file{};
  std::vector<Column> columns{};             ///< Those that were not asked for have no cells.
  std::vector<std::int64_t> lines{};         ///< Where each row starts.
  std::map<int, std::string> later_files{};  ///< Of appended tables, by their first row.
  bool binary = false;                       ///< If so, `lines` are row numbers, from 0.
  SparseRows sparse{};                       ///< Features beside the columns.
  Notices notices{};

  [[nodiscard]] int rows() const { return count_of(lines); }
  [[nodiscard]] Place place(int row) const;
  /// Adds the rows of a table from one file, which has the same columns.
  void append(const Table& more);
};

/// A place in a file that has no lines.
Place place_of_row(const std::string& file, std::int64_t row);

/// How the cells of a column divide.
struct Census {
  int numbers = 0;
  int formatted_numbers = 0;
  int missing = 0;
  int other_words = 0;
  std::optional<int> first_word{};  ///< The first row that is neither a number nor missing.

  /// Many different numbers beside a placeholder or two, or all with one unit.
  bool like_measurements = false;

  /// If so, a word in the column is a mistake rather than a category.
  [[nodiscard]] bool is_numeric() const {
    return numbers + formatted_numbers >= other_words || like_measurements;
  }
};
Census census_of(const Column& column);

/// Throws InputError at the first cell that is neither a number nor missing.
void require_numbers(const Table& table, const Column& column, const Census& census,
                     std::string_view other_fix);

/// Throws InputError if the last row holds the sums of the rows above, as a spreadsheet adds them.
void refuse_totals(const Table& table);

/// A column as categories. Spellings that differ in letter case or spaces are one, and so are `5`
/// and `5.0`. Numbers come first, by value, and words follow in the order of their folded text.
struct Categories {
  Names names;
  Labels codes;                   ///< -1 where the value is missing.
  std::optional<Names> merged{};  ///< Two spellings that were taken as one.
};
Categories categories_of(const Column& column);

}  // namespace ordq
