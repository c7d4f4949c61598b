// What a column holds: numbers or categories.

#pragma once

#include <optional>

#include "table/cell_text.hpp"
#include "table/table.hpp"

namespace ordq {

/// How the cells of a column divide.
struct ColumnProfile {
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

ColumnProfile profile_of(const Column& column);

/// Puts numbers in place of the words that stand for one, in a column whose numbers are known to
/// lie from `low` to `high`. A value label's code may lie one step beyond, whereas that of
/// "refused" lies further off. `false` and `true` count if the numbers lie from 0 to 1.
void decode_numbers(Column& column, double low, double high);

/// Throws InputError at the first cell that is neither a number nor missing.
void require_numbers(const Table& table, const Column& column, const ColumnProfile& profile,
                     const Message& other_fix);

/// Throws InputError if the last row holds the sums of the rows above, as a spreadsheet adds them.
void refuse_totals(const Table& table);

/// A column as categories. Spellings of the same `form` are one, under the shortest of them, unless
/// the file declares them. Numbers come first, by value, and words follow in the order of their
/// folded text.
struct Categories {
  Names names;
  Labels codes;                   ///< -1 where the value is missing.
  std::optional<Names> merged{};  ///< Two spellings that were taken as one.
};

Categories categories_of(const Column& column,
                         std::string (*form)(std::string_view) = folded_value);

}  // namespace ordq
