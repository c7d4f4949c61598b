#include "table/output.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "table/cell_text.hpp"

namespace ordq {
namespace {

std::string csv_field(std::string_view text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0 && !parse_number(text);
  std::string field = is_formula ? "'" : "";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return text.find_first_of(",\"\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

void append_number(fmt::memory_buffer& text, double number, ColumnType type) {
  if (type == ColumnType::kBoolean) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), number != 0);
  } else if (type == ColumnType::kInteger) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), static_cast<std::int64_t>(number));
  } else if (!std::isnan(number)) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), number);
  }
}

std::string csv_header(const Table& table) {
  return fmt::format("{}\n", fmt::join(column_of<Names>(names_of(table.columns), csv_field), ","));
}

std::string csv_rows(const Table& table) {
  const auto fields = column_of<std::vector<Names>>(table.columns, [](const Column& column) {
    return column_of<Names>(column.spellings, csv_field);
  });
  fmt::memory_buffer text;
  for (int row = 0; row < table.rows(); ++row) {
    for (std::size_t j = 0; j < fields.size(); ++j) {
      const Column& column = table.columns[j];
      if (column.is_word(row)) {
        text.append(fields[j][column.words[row]]);
      } else {
        append_number(text, column.numbers[row], column.type);
      }
      text.push_back(j + 1 < fields.size() ? ',' : '\n');
    }
  }
  return fmt::to_string(text);
}

}  // namespace

TableWriter::TableWriter(const Names& column_names) : known_words_(column_names.size()) {
  for (const std::string& name : column_names) columns_.push_back({.name = name});
}

void TableWriter::add_cell(const std::string& text) {
  Column& column = columns_[next_column_];
  const bool repeats = !column.words.empty() && column.spellings[column.words.back()] == text;
  const int word =
      repeats
          ? column.words.back()
          : known_words_[next_column_].try_emplace(text, count_of(column.spellings)).first->second;
  if (word == count_of(column.spellings)) column.spellings.push_back(text);
  column.words.push_back(word);
  add_cell(NAN, ColumnType::kText);
}

void TableWriter::add_cell(double number, ColumnType type) {
  Column& column = columns_[next_column_];
  if (!column.numbers.empty() && column.type != type)
    throw std::logic_error("the cells of column " + column.name + " differ in type");
  column.type = type;
  column.numbers.push_back(number);
  if (++next_column_ == columns_.size()) next_column_ = 0;
}

Table TableWriter::take() {
  if (next_column_ != 0) throw std::logic_error("a row of a table is incomplete");
  Table table{.lines = std::vector<std::int64_t>(columns_.front().numbers.size())};
  table.columns = std::exchange(*this, TableWriter(names_of(columns_))).columns_;
  return table;
}

void TableWriter::flush_if_full(const TableSink& sink) {
  constexpr std::size_t kRowsPerPart = 4096;
  if (columns_.front().numbers.size() >= kRowsPerPart) sink(take());
}

std::string csv_text(const Table& table) { return csv_header(table) + csv_rows(table); }

TableSink csv_sink(std::FILE* file) {
  return [file, has_header = std::make_shared<bool>()](const Table& part) {
    fmt::print(file, "{}", std::exchange(*has_header, true) ? csv_rows(part) : csv_text(part));
  };
}

std::string align_columns(const std::vector<Names>& rows, std::string_view indent) {
  std::vector<int> widths;
  for (const Names& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(row[i]));
  }
  std::string text;
  for (const Names& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i)
      line.append(row[i]).append(widths[i] - display_width(row[i]) + 2, ' ');
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace ordq
