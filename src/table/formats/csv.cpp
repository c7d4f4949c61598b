#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "table/cell_text.hpp"
#include "table/formats/column_builder.hpp"
#include "table/formats/csv_record.hpp"
#include "table/formats/list.hpp"

namespace ordq::formats {
namespace {

constexpr std::string_view kQuoteFix =
    "enclose such a field in quotes, and double each quote within it";

/// Parses the next record; false at the end of the file.
bool next_record(TextFile& file, char separator, std::int64_t line, CsvRecord& record) {
  using enum CsvRecord::Status;
  while (!file.text().empty() || !file.complete()) {
    const CsvRecord::Status status = record.parse(file.text(), separator, file.complete());
    if (status == kComplete && record.bytes() <= kMostRecordBytes) return true;
    const Place place{.file = file.path(), .line = line};
    if (status == kTooWide) require_column_limit(std::ssize(record.fields()), place);
    if (status == kStrayQuote) {
      throw InputError("text follows a closing quote", place, std::string(kQuoteFix));
    }
    if (status == kOpenQuote)
      throw InputError("a quote is never closed", place, std::string(kQuoteFix));
    if (file.text().size() > kMostRecordBytes) {
      throw InputError(fmt::format("the row is longer than {} MiB", kMostRecordBytes >> 20U), place,
                       "look for a quote that is never closed");
    }
    file.read_more();
  }
  return false;
}

/// Rows must be equally wide. They may all differ from the header by empty fields at the end.
class WidthCheck {
 public:
  explicit WidthCheck(const CsvLayout& layout) : layout_(layout), named_(layout.names.size()) {
    while (named_ > 0 && layout.names[named_ - 1].empty()) --named_;
  }

  void operator()(const std::vector<std::string_view>& fields, const std::string& file,
                  std::int64_t line) {
    const std::size_t columns = layout_.names.size();
    const bool fits =
        fields.size() >= named_ &&
        std::all_of(fields.begin() + std::ssize(fields) - surplus(fields), fields.end(),
                    [](std::string_view field) { return field.empty(); });
    if (fits && width_ == 0) width_ = fields.size();
    if (fits && (fields.size() == width_ || fields.size() == columns)) return;
    throw InputError(
        fmt::format("the row has {}, but the {} has {}", counted(std::ssize(fields), "field"),
                    layout_.header_line > 0 ? "header" : "first row", columns),
        {.file = file, .line = line},
        fields.size() < columns
            ? "give every row a field for each column; an unknown value is an empty field"
            : fmt::format("remove the surplus, or put quotes around a field that holds a {}",
                          layout_.separator == '\t' ? "tab" : ticked({&layout_.separator, 1})));
  }

 private:
  [[nodiscard]] std::ptrdiff_t surplus(const std::vector<std::string_view>& fields) const {
    return std::max<std::ptrdiff_t>(0, std::ssize(fields) - std::ssize(layout_.names));
  }

  const CsvLayout& layout_;
  std::size_t named_;
  std::size_t width_ = 0;
};

class CsvReader final : public TableReader {
 public:
  CsvReader(TextFile file, const FileRequest& request)
      : file_(std::move(file)),
        options_(request.csv),
        known_(request.known.name),
        layout_(find_layout(file_, options_, request.known)),
        header_{.names = layout_.names,
                .place = {.file = request.path,
                          .line = options_.header ? layout_.header_line : layout_.first_line},
                .numbered = !options_.header} {
    require_column_limit(count_of(header_.names), header_.place);
    if (!std::ranges::all_of(layout_.names, is_text))
      throw InputError("the header is not UTF-8 text", header_.place, name_the_encoding());
  }

  [[nodiscard]] const TableHeader& header() const override { return header_; }

  Table read(const std::vector<CellUse>& uses) override {
    Table whole;
    read_in_parts(uses, kAllBytes, [&](Table table) { whole = std::move(table); });
    return whole;
  }

  void read_parts(const std::vector<CellUse>& uses,
                  const std::function<void(Table)>& take) override {
    read_in_parts(uses, std::size_t{1} << 19U, take);
  }

  // As words, so that a few rows need not show the file's decimal mark.
  Table read_rows(const std::vector<CellUse>& uses, std::span<const std::int64_t> rows) override {
    const std::vector words(uses.size(), CellUse::kWords);
    TableBuilder builder(header_, words, options_.decimal);
    CsvRecord record;
    file_.consume(layout_.data_offset);
    for (std::int64_t row = 0, line = layout_.first_line;
         !rows.empty() && next_record(file_, layout_.separator, line, record);
         line += record.lines()) {
      if (is_row(record) && row++ == rows.front()) {
        builder.add_row(record.fields(), line);
        rows = rows.subspan(1);
      }
      file_.consume(record.bytes());
    }
    return builder.take();
  }

 private:
  static constexpr std::size_t kAllBytes = std::numeric_limits<std::size_t>::max();

  /// In a file of one column, `""` is how an empty cell differs from an empty line.
  [[nodiscard]] bool is_row(const CsvRecord& record) const {
    return record.filled_fields() > 0 ||
           (header_.names.size() == 1 && file_.text().starts_with('"'));
  }

  /// Makes room for the rows that the file seems to have, so that no column grows by copying.
  void reserve_rest(TableBuilder& builder) const {
    constexpr double kMargin = 1.1;
    // The start of a file may mislead, and a pipe has no size: the room grows 2 to 280 times.
    const double share = std::clamp(file_.share_consumed(), 1.0 / 256, kMargin / 2);
    builder.reserve(static_cast<std::size_t>(kMargin * builder.rows() / share));
  }

  void read_in_parts(const std::vector<CellUse>& uses, std::size_t part_bytes,
                     const std::function<void(Table)>& take) {
    constexpr std::size_t kRowBytes = 32;  // What even a short row comes to take.
    constexpr std::size_t kProbedBytes = std::size_t{1} << 19U;
    std::size_t bytes = 0;
    TableBuilder builder(header_, uses, options_.decimal);
    builder.watch_spellings_of(known_);
    WidthCheck check_width(layout_);
    CsvRecord record;
    NumberRecord numbers(uses.size(), layout_.separator);
    std::int64_t line = layout_.first_line;
    const auto add_row = [&](const auto& row, std::size_t row_bytes) {
      if (bytes > part_bytes) {
        take(builder.take());
        bytes = 0;
      }
      builder.add_row(row, line);
      bytes += row_bytes + kRowBytes;
      if (part_bytes == kAllBytes && bytes > kProbedBytes && builder.full()) reserve_rest(builder);
    };
    file_.consume(layout_.data_offset);
    while (next_record(file_, layout_.separator, line, record)) {
      if (is_row(record)) {
        check_width(record.fields(), file_.path(), line);
        add_row(record.fields(), record.bytes());
      }
      line += record.lines();
      file_.consume(record.bytes());
      // Once the first row has passed the check of widths, any row with all fields would.
      for (; builder.rows() > 0 && builder.takes_number_records() && numbers.parse(file_); ++line) {
        add_row(numbers, numbers.bytes());
        file_.consume(numbers.bytes());
      }
    }
    Table table = builder.take();
    if (!options_.decimal)
      require_one_decimal_mark(builder.columns(), layout_.separator, table.notices);
    if (layout_.title_lines > 0)
      table.notices.push_back(
          note(fmt::format("{} above the table skipped", counted(layout_.title_lines, "line"))));
    if (layout_.last_header_line > 0)
      table.notices.push_back(
          note(fmt::format("the header goes on to line {}, so the data start below that",
                           layout_.last_header_line)));
    take(std::move(table));
  }

  TextFile file_;
  CsvOptions options_;
  std::string known_;
  CsvLayout layout_;
  TableHeader header_;
};

/// A number, and then only pairs such as `3:0.5`.
bool starts_as_svmlight(std::string_view text) {
  const Names words = words_of(std::string(pop_line(text)));
  return words.size() > 2 && parse_number(words[0]) &&
         std::all_of(words.begin() + 1, words.end() - 1, [](const std::string& word) {
           const Names pair = parts_of(word, ':');
           return pair.size() == 2 && (pair[0] == "qid" || parse_number(pair[0])) &&
                  parse_number(pair[1]);
         });
}

/// Binary files have NUL bytes. Of other kinds of text, these few would pass for CSV without a
/// header.
void refuse_other_format(const TextFile& file) {
  const std::string_view start = file.text().substr(0, 1000);
  const auto starts_with_any = [&](const Names& texts) {
    return std::ranges::any_of(texts, [&](const auto& text) { return start.starts_with(text); });
  };
  const Place place{.file = file.path(), .line = 1};
  const auto name_the_format = [](const std::vector<Value>& name = {}) {
    return "give its name its format's ending" + clause(", or set ", "format", name);
  };
  if (start.find('\0') != std::string_view::npos)
    throw InputError("the file has a NUL byte, so it is not UTF-8 text as CSV must be", place,
                     name_the_format() +
                         "; unpack an archive, and export any other table as CSV; if it is text, " +
                         name_the_encoding());
  if (starts_with_any({"{\"", "{\n", "{\r", "[{", "[\n", "[\r"}))
    throw InputError("the file is JSON, and not CSV", place,
                     "write an object on each line, and name the file `.jsonl`");
  if (starts_with_any({"@relation ", "@RELATION "}))
    throw InputError("the file is ARFF, and not CSV", place, name_the_format({"arff"}));
  if (starts_as_svmlight(start))
    throw InputError("the file is like svmlight, and not CSV", place,
                     name_the_format({"svmlight"}));
}

std::unique_ptr<TableReader> open_csv(const FileRequest& request) {
  if (!request.table.empty())
    throw InputError(option("table") + " is for HDF5, and this file is read as CSV",
                     {.file = request.path}, "remove it, or set " + option("format"));
  TextFile file(request.path, request.csv.encoding);
  refuse_other_format(file);
  return csv_reader(std::move(file), request);
}

}  // namespace

std::unique_ptr<TableReader> csv_reader(TextFile file, const FileRequest& request) {
  return std::make_unique<CsvReader>(std::move(file), request);
}

Format csv_format() { return {.name = "csv", .open = open_csv}; }

}  // namespace ordq::formats
