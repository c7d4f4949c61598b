#include "data/formats/csv_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/error.hpp"
#include "core/types.hpp"
#include "data/cell_text.hpp"
#include "data/formats/csv_record.hpp"

namespace ordq {
namespace {

constexpr std::size_t kRecordsSeen = 60;
constexpr int kMostTitleLines = 3;  // Lines above a lone column, which look like its cells.

struct Line {
  Names fields;
  int filled;
  bool has_number;
  std::int64_t number;
  std::size_t offset;
  std::size_t end_offset;
  std::int64_t end_number;

  /// The filled fields, and the empty first one that stands above an index.
  [[nodiscard]] int reach() const { return filled + (fields.front().empty() ? 1 : 0); }
  [[nodiscard]] bool is_like_data() const { return has_number && filled > 1; }
};

bool is_any_number(std::string_view field) {
  return parse_number(field) || parse_number(field, ',');
}

/// The first records that are not blank.
std::vector<Line> first_lines(const TextFile& file, char separator) {
  std::vector<Line> lines;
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

/// One way to read the file, and the evidence for it.
struct Reading {
  CsvLayout layout{};
  bool names_column = false;
  int agreeing_lines = 0;

  [[nodiscard]] auto merit() const { return std::tuple(names_column, agreeing_lines); }
};

/// The header is the first line that names the column. A later one that does takes its place only
/// if the first was part of a title: no data lie between them, and the later one is all words, and
/// is fuller or has the data right below it.
std::optional<std::size_t> find_header(const std::vector<Line>& lines, const std::string& column) {
  const auto names_column = [&](const std::string& field) { return casefold(field) == column; };
  std::optional<std::size_t> header;
  bool after_data = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Line& line = lines[i];
    const bool candidate = line.filled > 1 && std::ranges::any_of(line.fields, names_column);
    if (candidate && !header) {
      if (!line.has_number || !after_data) header = i;
    } else if (header && line.is_like_data()) {
      break;
    } else if (candidate) {
      const bool above_data = i + 1 < lines.size() && lines[i + 1].is_like_data();
      if (line.reach() > lines[*header].reach() || above_data) header = i;
    }
    after_data =
        after_data || (line.is_like_data() && line.fields.size() == lines.back().fields.size());
  }
  return header;
}

Reading read_with(const TextFile& file, char separator, bool has_header,
                  const std::string& column) {
  const std::vector<Line> lines = first_lines(file, separator);
  // A title fills one field, however many separators a spreadsheet has put after it.
  // Where no name tells the header, a lone number is a row with gaps, and `,name` is above an
  // index.
  auto top = std::ranges::find_if(lines, [&](const Line& line) {
    return line.filled > 1 || (!has_header && line.fields.size() > 1 &&
                               (line.has_number || (line.fields.size() == 2 && line.reach() == 2)));
  });
  if (top == lines.end()) return {};
  const std::optional<std::size_t> header = has_header ? find_header(lines, column) : std::nullopt;
  if (header) top = lines.begin() + static_cast<std::ptrdiff_t>(*header);
  Reading reading{.layout = {.separator = separator,
                             .names = top->fields,
                             .data_offset = has_header ? top->end_offset : top->offset,
                             .first_line = has_header ? top->end_number : top->number,
                             .header_line = has_header ? top->number : 0,
                             .title_lines = static_cast<int>(top - lines.begin())}};
  for (int i = 0; !has_header && i < count_of(top->fields); ++i)
    reading.layout.names[i] = std::to_string(i + 1);
  reading.names_column = header || std::ranges::count(reading.layout.names, column) > 0;
  std::map<std::size_t, int> widths;
  for (auto line = top; line != lines.end(); ++line) {
    if (line->filled < 2) continue;
    reading.agreeing_lines = std::max(reading.agreeing_lines, ++widths[line->fields.size()]);
  }
  return reading;
}

/// The layout of a file whose header is just the column's name.
std::optional<CsvLayout> lone_column(const TextFile& file, char separator,
                                     const std::string& column) {
  for (int skipped = 0; const Line& line : first_lines(file, separator)) {
    if (line.fields.size() == 1 && casefold(line.fields[0]) == column) {
      return CsvLayout{.separator = separator,
                       .names = line.fields,
                       .data_offset = line.end_offset,
                       .first_line = line.end_number,
                       .header_line = line.number,
                       .title_lines = skipped};
    }
    if (std::ranges::count(line.fields, column, casefold) > 0 || ++skipped > kMostTitleLines) break;
  }
  return std::nullopt;
}

}  // namespace

CsvLayout find_layout(const TextFile& file, const CsvOptions& options, const KnownColumn& known) {
  if (trim(file.text()).empty()) {
    throw InputError("the file is empty", {.file = file.path()},
                     "give a CSV file with a row per item");
  }
  if (file.text().substr(0, 1000).find('\0') != std::string_view::npos) {
    throw InputError("the file is not UTF-8 text", {.file = file.path(), .line = 1},
                     "save it as `CSV UTF-8`");
  }
  // The comma comes last, as it also stands within the numbers of files with another separator.
  const std::string separators = options.separator ? std::string(1, *options.separator) : "\t;|,";
  if (known.may_stand_alone && options.header) {
    if (const std::optional<CsvLayout> layout =
            lone_column(file, separators.back(), casefold(known.name)))
      return *layout;
  }
  Reading best;
  for (const char separator : separators) {
    Reading reading = read_with(file, separator, options.header, casefold(known.name));
    if (reading.merit() > best.merit()) best = std::move(reading);
  }
  if (known.may_stand_alone && options.header && !best.names_column) {
    throw InputError(fmt::format("no header names the column {}", ticked(known.name)),
                     {.file = file.path(), .line = 1}, "start the file with that name");
  }
  if (best.agreeing_lines == 0 && known.may_stand_alone) return {.names = {"1"}};
  if (best.agreeing_lines == 0) {
    throw InputError(
        "no line at the start of the file has two columns", {.file = file.path(), .line = 1},
        "separate the label and the features by commas, semicolons, tabs or bars; for "
        "spaces, set " +
            option("separator", {" "}) + ", and for another kind of file, " + option("format"));
  }
  return best.layout;
}

}  // namespace ordq
