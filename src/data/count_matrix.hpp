#pragma once

#include "table/formats/reader.hpp"

namespace ordq {

/// A CSV file of numbers that are not negative, perhaps with names above and before them.
struct CountMatrix {
  std::string file{};
  Names column_names{};  ///< These two are empty if the file has none.
  Names row_names{};
  std::string corner{};  ///< The header's field above the row names.
  Matrix values{};
  std::vector<std::int64_t> lines{};
  bool had_empty_columns = false;  ///< After the last of `values`.

  [[nodiscard]] Place place(Index row) const { return {.file = file, .line = lines[row]}; }
  /// Whether the first row is 0, 1, 2 and so on, or 1, 2, 3, and more rows follow.
  [[nodiscard]] bool first_row_counts_from(int start) const;
  /// Takes the first row for the columns' names.
  void make_header();
};

/// A row with a word is a header. So is one that starts with an empty field, as pandas writes it.
/// The first column holds names if it has words, or if the header gives it no name or one such as
/// `id`. Throws InputError with file and line.
CountMatrix read_count_matrix(const std::string& path, const CsvOptions& options);

}  // namespace ordq
