#pragma once

// Results as tables, and tables as CSV and as text.

#include <concepts>
#include <cstdio>
#include <unordered_map>

#include "table/table.hpp"

namespace ordq {

/// Fills a table cell by cell, row after row. A column takes the type of its cells: bool, an
/// integer, text, or a real number, which is NaN if missing.
class TableWriter {
 public:
  explicit TableWriter(const Names& column_names);

  /// Adds the next cells. A new row starts after the last column.
  template <class... Cells>
  void add(const Cells&... cells) {
    (add_cell(cells), ...);
  }
  /// Hands over the rows so far. Throws std::logic_error if the last one is incomplete.
  Table take();
  /// The same into `sink` once there are many, so that memory does not grow with a long table.
  void flush_if_full(const TableSink& sink);

 private:
  void add_cell(const std::string& text);
  void add_cell(double number, ColumnType type = ColumnType::kAny);
  template <std::integral Integer>
  void add_cell(Integer number) {
    add_cell(static_cast<double>(number),
             std::same_as<Integer, bool> ? ColumnType::kBoolean : ColumnType::kInteger);
  }

  std::vector<Column> columns_;
  std::vector<std::unordered_map<std::string, int>> known_words_;  ///< For each column.
  std::size_t next_column_ = 0;
};

/// Numbers have full precision, and NaN is an empty field. Text that a spreadsheet would run as a
/// formula gets an apostrophe first.
std::string csv_text(const Table& table);
/// Prints the same, with the header above the first part.
TableSink csv_sink(std::FILE* file);

/// Lines in which the cells stand in columns, two spaces apart.
std::string align_columns(const std::vector<Names>& rows, std::string_view indent = "");

}  // namespace ordq
