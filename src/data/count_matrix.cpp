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

constexpr const char* kHowToName =
    "names must all be text, or else stand in both the first row and the first column, with `id` "
    "in the corner";

bool has_title_of_names(const Column& column) {
  return position_in({"id", "index", "sample", "cell", "bin", "name"}, column.text(0), casefold)
      .has_value();
}

bool corner_marks_names(const Table& table) {
  const Column& first = table.columns.front();
  return table.columns.size() > 1 && (is_nameless(first.text(0)) || has_title_of_names(first));
}

bool has_header(const Table& table) {
  return corner_marks_names(table) ||
         std::ranges::all_of(table.columns, [](const Column& own) { return is_name(own, 0); });
}

bool has_row_names(const Table& table, int first_row) {
  const Items rows = all_items(table.rows());
  return corner_marks_names(table) ||
         (table.columns.size() > 1 &&
          std::ranges::all_of(std::span(rows).subspan(first_row),
                              [&](int row) { return is_name(table.columns.front(), row); }));
}

/// 0, 1, 2 and so on, or 1, 2, 3.
bool is_numbering(const Vector& values) {
  const Index size = values.size();
  return size > 2 && (values[0] == 0 || values[0] == 1) &&
         (values.tail(size - 1) - values.head(size - 1)).isOnes(0);
}

/// Numbers of rows and columns, and totals, would pass for counts.
void refuse_numbering_and_totals(const CountMatrix& matrix, const Place& first_line) {
  const bool has_header = !matrix.column_names.empty();
  if (matrix.values.rows() > 1 && !has_header && is_numbering(matrix.values.row(0)))
    throw InputError("the first row may be a header or may hold counts", first_line, kHowToName);
  if (matrix.values.cols() > 1 && has_header && matrix.row_names.empty() &&
      is_numbering(matrix.values.col(0)))
    throw InputError("the first column may number the rows or may hold counts", first_line,
                     "if it numbers them, name it `id`; otherwise remove the header");
  const auto ends_in_total = [](const Names& names) {
    return !names.empty() &&
           position_in({"all", "total", "grand total", "sum"}, names.back(), casefold);
  };
  if (ends_in_total(matrix.column_names))
    throw InputError("the last column holds totals", first_line, "remove it");
  if (ends_in_total(matrix.row_names))
    throw InputError("the last row holds totals", matrix.place(matrix.values.rows() - 1),
                     "remove it");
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
                     std::string("give every cell a plain number, 0 included; ") + kHowToName +
                         clause("; for spaces between the numbers, set ", "separator", {" "}));
  return column.numbers[row];
}

}  // namespace

Table read_all_cells(const std::string& path, const CsvOptions& options) {
  const bool is_workbook = format_of(path, "").name == "excel";
  CsvOptions headless = options;
  headless.header = false;
  const std::unique_ptr<TableReader> reader =
      (is_workbook ? formats::excel_format() : formats::csv_format())
          .open({.path = path, .known = {.name = "", .may_stand_alone = true}, .csv = headless});
  return reader->read(std::vector(reader->header().names.size(), CellUse::kValues));
}

bool drop_spare_columns(Table& table) {
  const auto is_spare = [&](const Column& column) {
    const Names titles{"comment", "comments", "note", "notes", "remark", "remarks"};
    const bool has_remarks = position_in(titles, column.text(0), casefold).has_value();
    return std::ranges::all_of(all_items(table.rows()), [&](int row) {
      return has_remarks ? column.is_word(row) : column.text(row).empty();
    });
  };
  const std::size_t saved_columns = table.columns.size();
  while (table.columns.size() > 1 && is_spare(table.columns.back())) table.columns.pop_back();
  return table.columns.size() < saved_columns;
}

CountMatrix read_count_matrix(const std::string& path, const CsvOptions& options) {
  Table table = read_all_cells(path, options);
  const bool had_spare_columns = drop_spare_columns(table);
  if (!has_row_names(table, 1) && has_title_of_names(table.columns.back()))
    std::ranges::rotate(table.columns, table.columns.end() - 1);
  const int first_row = has_header(table) ? 1 : 0;
  if (first_row == table.rows())
    throw InputError("the file has no counts", table.place(0), "add them below the header");
  const int first_column = has_row_names(table, first_row) ? 1 : 0;
  CountMatrix matrix{
      .file = path,
      .values = Matrix(table.rows() - first_row, count_of(table.columns) - first_column),
      .lines = {table.lines.begin() + first_row, table.lines.end()},
      .had_empty_columns = had_spare_columns};
  if (first_row > 0 && first_column > 0) matrix.corner = table.columns.front().text(0);
  for (int row = first_row; row < table.rows() && first_column > 0; ++row)
    matrix.row_names.push_back(table.columns.front().text(row));
  for (int j = first_column; j < count_of(table.columns); ++j) {
    const Column& column = table.columns[j];
    if (first_row > 0) matrix.column_names.push_back(column.text(0));
    for (int row = first_row; row < table.rows(); ++row)
      matrix.values(row - first_row, j - first_column) = count_at(table, row, j);
  }
  refuse_numbering_and_totals(matrix, table.place(0));
  return matrix;
}

}  // namespace ordq
