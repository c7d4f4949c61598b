#include "table/formats/reader.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <limits>

#include "table/formats/column_builder.hpp"

namespace ordq {

ObjectPath::ObjectPath(const std::string& path) : file(path) {
  constexpr std::string_view kMark = ".root:";
  const std::size_t mark = path.rfind(kMark);
  if (mark == std::string::npos) return;
  object = path.substr(mark + kMark.size());
  file.resize(mark + kMark.size() - 1);
}

bool is_pipe(const std::string& path) {
  std::error_code ignored;
  return path == "/dev/stdin" || std::filesystem::is_other(path, ignored);
}

void refuse_pipe(const std::string& path, std::string_view format) {
  if (is_pipe(path))
    throw InputError(fmt::format("the format `{}` cannot be read from a pipe", format),
                     {.file = path}, "give a file");
}

void require_column_limit(std::int64_t columns, const Place& place) {
  if (columns <= kMostColumns) return;
  throw InputError(fmt::format("the file has more than {}", counted(kMostColumns, "column")), place,
                   "keep fewer columns, and check that each item has a row of its own");
}

Column column_of_array(std::string name, const Array& array, std::int64_t column, CellUse use,
                       const std::string& file, std::int64_t first_row) {
  const std::int64_t rows = use == CellUse::kSkip ? 0 : array.shape.front();
  const std::int64_t stride = array.shape.size() > 1 ? array.shape[1] : 1;
  ColumnBuilder builder(std::move(name), file, '.');
  for (std::int64_t row = 0, at = column; row < rows; ++row, at += stride) {
    if (const auto* reals = std::get_if<Reals>(&array.values)) {
      const double value = (*reals)[at];
      if (std::isinf(value)) {
        throw InputError(fmt::format("column {} holds an infinite number", ticked(builder.name())),
                         place_of_row(file, first_row + row),
                         "correct it, or write NaN if it is unknown");
      }
      std::isnan(value) ? builder.add_word("", 0) : builder.add_number(value);
    } else if (const auto* integers = std::get_if<Integers>(&array.values)) {
      const std::int64_t value = (*integers)[at];
      use == CellUse::kWords ? builder.add_word(std::to_string(value), 0)
                             : builder.add_number(static_cast<double>(value));
    } else {
      const std::string_view text = trim(std::get<Names>(array.values)[at]);
      use == CellUse::kWords ? builder.add_word(text, 0) : builder.add_value(text, 0);
    }
  }
  return builder.take();
}

Table table_of_arrays(const std::string& file, std::int64_t rows) {
  if (rows == 0 || rows >= std::numeric_limits<int>::max())
    throw InputError(fmt::format("the file has {}", counted(rows, "row")), {.file = file},
                     "give a row for each item, and fewer than 2^31");
  Table table{.file = file, .lines = std::vector<std::int64_t>(rows), .binary = true};
  std::iota(table.lines.begin(), table.lines.end(), 0);
  return table;
}

Table TableReader::read_rows(const std::vector<CellUse>& uses, std::span<const std::int64_t> rows) {
  Table found;
  std::int64_t first = 0;
  read_parts(uses, [&](const Table& part) {
    Items chosen;
    for (; !rows.empty() && rows.front() < first + part.rows(); rows = rows.subspan(1))
      chosen.push_back(static_cast<int>(rows.front() - first));
    if (first == 0) found = part.subset({});
    found.append(part.subset(chosen));
    first += part.rows();
  });
  return found;
}

Names column_numbers(std::int64_t count) {
  Names names;
  for (std::int64_t number = 1; number <= count; ++number) names.push_back(std::to_string(number));
  return names;
}

}  // namespace ordq
