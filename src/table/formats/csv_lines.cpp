#include "table/formats/csv_lines.hpp"

#include <algorithm>
#include <set>

#include "table/cell_text.hpp"
#include "table/formats/csv_record.hpp"

namespace ordq {
namespace {

constexpr std::size_t kRecordsSeen = 60;

bool is_any_number(std::string_view field) {
  return parse_number(field) || parse_number(field, ',');
}

bool is_number_or_date(std::string_view field) { return is_any_number(field) || is_date(field); }

/// Qualtrics ends its header with these.
bool has_import_ids(const CsvLine& line) {
  return std::ranges::any_of(
      line.fields, [](const std::string& field) { return field.starts_with(R"({"ImportId")"); });
}

std::string without_spaces(const std::string& text) {
  std::string folded = casefold(text);
  std::erase(folded, ' ');
  return folded;
}

bool holds_numbers(std::span<const CsvLine> lines, std::size_t column) {
  int numbers = 0;
  for (const CsvLine& line : lines) {
    if (column >= line.fields.size() || is_missing(line.fields[column])) continue;
    if (!is_number_or_date(line.fields[column])) return false;
    ++numbers;
  }
  return numbers >= 3;
}

/// One word among numbers would be a typing error, so it takes two signs, or SurveyMonkey's own.
bool describes_columns(const CsvLine& header, const CsvLine& line, std::span<const CsvLine> data) {
  if (std::ranges::any_of(line.fields, is_number_or_date)) return false;
  std::set<std::string> signs;
  bool has_numbers = false;
  for (std::size_t i = 0; i < std::min(line.fields.size(), header.fields.size()); ++i) {
    const std::string& field = line.fields[i];
    const bool above_numbers = holds_numbers(data, i);
    has_numbers = has_numbers || above_numbers;
    if (is_missing(field) || field.find_first_of("0123456789") == 0 || is_formatted_number(field))
      continue;
    if (above_numbers || without_spaces(field) == without_spaces(header.fields[i]))
      signs.insert(field);
  }
  return signs.size() > 1 || position_in(line.fields, "Open-Ended Response") ||
         (has_numbers && position_in(line.fields, "Response"));
}

}  // namespace

std::vector<CsvLine> first_lines(const TextFile& file, char separator) {
  std::vector<CsvLine> lines;
  CsvRecord record;
  std::size_t offset = 0;
  std::int64_t number = 1;
  while (lines.size() < kRecordsSeen && offset < file.text().size()) {
    const CsvRecord::Status status =
        record.parse(file.text().substr(offset), separator, file.complete());
    std::size_t end = offset + record.bytes();
    if (status == CsvRecord::Status::kStrayQuote) {  // Perhaps a title; take it to its line's end.
      end = std::min(file.text().find('\n', end), file.text().size() - 1) + 1;
    } else if (status != CsvRecord::Status::kComplete) {
      break;
    }
    if (record.filled_fields() > 0) {
      lines.push_back({.fields = Names(record.fields().begin(), record.fields().end()),
                       .filled = record.filled_fields(),
                       .has_number = std::ranges::any_of(record.fields(), is_any_number),
                       .number = number,
                       .offset = offset,
                       .end_offset = end,
                       .end_number = number + record.lines()});
    }
    offset = end;
    number += record.lines();
  }
  return lines;
}

int further_header_lines(const CsvLine& header, std::span<const CsvLine> below) {
  if (below.size() < 2) return 0;
  if (has_import_ids(below[1])) return 2;
  return has_import_ids(below[0]) || describes_columns(header, below[0], below.subspan(1)) ? 1 : 0;
}

bool has_unnamed_row_names(const TextFile& file, const CsvLine& header,
                           std::span<const CsvLine> below) {
  std::set<std::string> names;
  bool fills_last = false;
  for (int row = 0; const CsvLine& line : below) {
    const std::string& name = line.fields.front();
    const bool is_name = file.text()[line.offset] == '"' || name == std::to_string(++row);
    if (line.fields.size() != header.fields.size() + 1 || !is_name || !names.insert(name).second)
      return false;
    fills_last = fills_last || !line.fields.back().empty();
  }
  return fills_last && below.size() > 1;
}

}  // namespace ordq
