#pragma once

#include <cstdint>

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
  bool textual = false;   ///< If so, the file says that `007` is text and no number.
  Names levels{};         ///< The categories in the file's own order, if it has one.
  bool ordered = false;   ///< Whether the file says that this order means something.
  std::optional<Names> merged{};  ///< Two spellings that were read as one number.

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

}  // namespace ordq
