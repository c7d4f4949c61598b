#pragma once

#include <cmath>
#include <cstdint>
#include <functional>

#include "core/error.hpp"
#include "core/record.hpp"
#include "core/sparse.hpp"

namespace ordq {

/// What a column's source declares its values to be.
enum class ColumnType : std::uint8_t {
  kAny,   ///< Real numbers, or whatever the cells spell.
  kText,  ///< `007` is text and no number.
  kInteger,
  kBoolean,  ///< The numbers are 0 and 1.
};

/// The other spelling of each value that has a code and perhaps a label, as in Stata and SPSS: the
/// code of a label, or the label of a code. A code without a label is its own alias.
using Aliases = std::map<std::string, std::string>;

/// The value itself if it has no alias.
std::string alias_of(const Aliases& aliases, const std::string& value);

/// The cells of one column, each a number or a word. A missing value is a word.
struct Column {
  std::string name{};
  ColumnType type = ColumnType::kAny;
  Reals numbers{};  ///< NaN for a word.
  Labels words{};   ///< Positions in `spellings`, and -1 for no word. Empty if no cell has one.
  Names spellings{};
  bool declared = false;  ///< If so, the file lists its values: `NA` is one, and `a` is not `A`.
  Names levels{};         ///< Those values, in the file's own order if it has one.
  bool ordered = false;   ///< Whether the file says that this order means something.
  Aliases aliases{};
  std::optional<Names> merged{};  ///< Two spellings that were read as one number.

  [[nodiscard]] bool is_word(int row) const { return !words.empty() && words[row] >= 0; }
  /// The word, or else the number.
  [[nodiscard]] std::string text(int row) const;
  [[nodiscard]] bool means_missing(std::string_view spelling) const;
};

/// For each row, `number_of(row)`. It is called only for the first row of each distinct cell.
Labels map_distinct_cells(const Column& column, const std::function<int(int row)>& number_of);

/// What a reader makes of a file, and what a writer takes.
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
  /// These rows of a table from one file. It keeps only their spellings, and no notices.
  [[nodiscard]] Table subset(const Items& chosen) const;
};

/// Takes a long table part by part. All parts have the same columns.
using TableSink = std::function<void(Table part)>;

/// A place in a file that has no lines.
Place place_of_row(const std::string& file, std::int64_t row);

}  // namespace ordq
