#include "data/count_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/column_roles.hpp"
#include "table/cell_text.hpp"
#include "table/formats/list.hpp"

namespace ordq {
namespace {

bool is_name(const Column& column, int row) {
  return column.is_word(row) && !is_missing(column.text(row)) &&
         !is_formatted_number(column.text(row));
}

/// Whether a column, from `first` on, is start, start + 1 and so on.
bool counts_up(const Column& column, int first) {
  const double start = column.numbers[first];
  for (int row = first; row < count_of(column.numbers); ++row) {
    if (column.numbers[row] != start + row - first) return false;
  }
  return count_of(column.numbers) - first > 2 && (start == 0 || start == 1);
}

/// One word among numbers is a typing error rather than a header.
bool has_header(const Table& table) {
  const Column& corner = table.columns.front();
  const auto others = std::span(table.columns).subspan(1);
  if (others.empty()) return is_name(corner, 0);
  const std::string title = corner.text(0);
  return table.rows() > 1 &&
         (is_nameless(title) || (is_name(corner, 0) && !is_name(corner, 1)) ||
          (2 * std::ranges::count_if(table.columns,
                                     [](const Column& column) { return is_name(column, 0); }) >
               std::ssize(table.columns) &&
           corner.is_word(0)));
}

bool has_row_names(const Table& table, int first) {
  const Column& column = table.columns.front();
  if (table.columns.size() == 1) return false;
  int words = 0;
  for (int row = first; row < table.rows(); ++row)
    words += column.is_word(row) && !is_missing(column.text(row)) ? 1 : 0;
  if (2 * words > table.rows() - first) return true;
  if (first == 0) return false;
  const std::string title = column.text(0);
  const Names usual{"id", "index", "sample", "cell", "bin", "name"};
  if (is_nameless(title) || std::ranges::count(usual, casefold(title)) > 0) return true;
  if (column.is_word(0) && (counts_up(column, 1) || !table.columns[1].is_word(0))) {
    throw InputError(fmt::format("column {} may hold counts or may number the rows", ticked(title)),
                     table.place(0),
                     "if it numbers them, name it `id`; otherwise remove the header");
  }
  return false;
}

double count_at(const Table& table, int row, int j) {
  constexpr double kLargest = 1e100;
  const Column& column = table.columns[j];
  if (column.numbers[row] < 0)
    throw InputError(
        fmt::format("{} in column {} is negative", ticked(column.text(row)), j + 1),
        table.place(row),
        "if negative weights left it, set it to 0, or merge bins until no sum is negative");
  if (column.is_word(row) || column.numbers[row] > kLargest)
    throw InputError(column.text(row).empty() ? fmt::format("column {} is empty here", j + 1)
                                              : fmt::format("{} in column {} is no count",
                                                            ticked(column.text(row)), j + 1),
                     table.place(row),
                     "give every cell a plain number, 0 included, and put names first" +
                         clause("; for spaces between the numbers, set ", "separator", {" "}));
  return column.numbers[row];
}

}  // namespace

bool CountMatrix::first_row_counts_from(int start) const {
  return column_names.empty() && values.rows() > 1 && values.cols() > 1 &&
         values.row(0).transpose() ==
             Vector::LinSpaced(values.cols(), start,
                               static_cast<double>(start + values.cols() - 1));
}

void CountMatrix::make_header() {
  for (const double number : values.row(0)) column_names.push_back(fmt::format("{}", number));
  values = values.bottomRows(values.rows() - 1).eval();
  lines.erase(lines.begin());
  if (!row_names.empty()) row_names.erase(row_names.begin());
}

CountMatrix read_count_matrix(const std::string& path, const CsvOptions& options) {
  const bool is_workbook = format_of(path, "").name == "excel";
  CsvOptions headless = options;
  headless.header = false;
  const std::unique_ptr<TableReader> reader =
      (is_workbook ? formats::excel_format() : formats::csv_format())
          .open({.path = path, .known = {.name = "", .may_stand_alone = true}, .csv = headless});
  Table table = reader->read(std::vector(reader->header().names.size(), CellUse::kValues));
  const std::size_t saved_columns = table.columns.size();
  while (table.columns.size() > 1 && std::ranges::all_of(all_items(table.rows()), [&](int row) {
           return table.columns.back().text(row).empty();
         }))
    table.columns.pop_back();
  const int first_row = has_header(table) ? 1 : 0;
  if (first_row == table.rows())
    throw InputError("the file has no counts", table.place(0), "add them below the header");
  const int first_column = has_row_names(table, first_row) ? 1 : 0;
  CountMatrix matrix{
      .file = path,
      .values = Matrix(table.rows() - first_row, count_of(table.columns) - first_column),
      .lines = {table.lines.begin() + first_row, table.lines.end()},
      .had_empty_columns = table.columns.size() < saved_columns};
  if (first_row > 0 && first_column > 0) matrix.corner = table.columns.front().text(0);
  for (int row = first_row; row < table.rows() && first_column > 0; ++row)
    matrix.row_names.push_back(table.columns.front().text(row));
  for (int j = first_column; j < count_of(table.columns); ++j) {
    const Column& column = table.columns[j];
    if (first_row > 0) matrix.column_names.push_back(column.text(0));
    for (int row = first_row; row < table.rows(); ++row)
      matrix.values(row - first_row, j - first_column) = count_at(table, row, j);
  }
  const auto is_total = [](const Names& names) {
    return !names.empty() && std::ranges::count(Names{"all", "total", "grand total", "sum"},
                                                casefold(names.back())) > 0;
  };
  if (is_total(matrix.row_names) || is_total(matrix.column_names))
    throw InputError("the file ends in a row or a column of totals",
                     table.place(is_total(matrix.row_names) ? table.rows() - 1 : 0), "remove it");
  return matrix;
}

}  // namespace ordq
