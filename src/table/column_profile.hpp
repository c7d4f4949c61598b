// What a column holds: numbers or categories.

#pragma once

#include <optional>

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

/// Throws InputError at the first cell that is neither a number nor missing.
void require_numbers(const Table& table, const Column& column, const ColumnProfile& profile,
                     const Message& other_fix);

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
