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
};

/// Of a CSV file or a workbook. Any header is the first row.
Table read_all_cells(const std::string& path, const CsvOptions& options);

/// Drops the columns at the end that are empty or hold remarks, and tells whether there were any.
bool drop_spare_columns(Table& table);

/// The first row holds names if all its fields are text, and so does the first column. If the
/// corner is empty, as pandas writes it, or a title such as `id`, both hold names even if those are
/// numbers. Throws InputError with file and line.
CountMatrix read_count_matrix(const std::string& path, const CsvOptions& options);

}  // namespace ordq
