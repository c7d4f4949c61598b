#include "table/formats/csv_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/error.hpp"
#include "core/types.hpp"
#include "table/formats/csv_lines.hpp"
#include "table/formats/reader.hpp"

namespace ordq {
namespace {

constexpr int kMostTitleLines = 3;  // Lines above a lone column, which look like its cells.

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
std::optional<std::size_t> find_header(const std::vector<CsvLine>& lines,
                                       const std::string& column) {
  const auto names_column = [&](const std::string& field) { return casefold(field) == column; };
  std::optional<std::size_t> header;
  bool after_data = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const CsvLine& line = lines[i];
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
  const std::vector<CsvLine> lines = first_lines(file, separator);
  // A title fills one field, however many separators a spreadsheet has put after it.
  // Where no name tells the header, a lone number is a row with gaps, and `,name` is above an
  // index.
  auto top = std::ranges::find_if(lines, [&](const CsvLine& line) {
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
  if (has_header) {
    const std::span<const CsvLine> below(top + 1, lines.end());
    CsvLayout& layout = reading.layout;
    if (has_unnamed_row_names(file, *top, below)) {
      layout.names.insert(layout.names.begin(), "");
    } else if (const int further = further_header_lines(*top, below); further > 0) {
      const CsvLine& last = below[further - 1];
      layout.data_offset = last.end_offset;
      layout.first_line = last.end_number;
      layout.last_header_line = last.end_number - 1;
    }
  }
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
  for (int skipped = 0; const CsvLine& line : first_lines(file, separator)) {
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
  if (CsvRecord first; best.agreeing_lines == 0) {
    for (const char separator : separators) {
      if (first.parse(file.text(), separator, true) == CsvRecord::Status::kTooWide)
        require_column_limit(std::ssize(first.fields()), {.file = file.path(), .line = 1});
    }
  }
  if (known.may_stand_alone && options.header && !best.names_column) {
    throw InputError(fmt::format("no header names the column {}", ticked(known.name)),
                     {.file = file.path(), .line = 1},
                     "check its spelling, or put a header above the values");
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
