// The formats that Python's libraries read, in python/ordq_worker/tables.py.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "table/cell_text.hpp"
#include "table/formats/column_builder.hpp"
#include "table/formats/list.hpp"
#include "worker/python_worker.hpp"

namespace ordq::formats {
namespace {

/// One file, which this thread's worker holds open. A study may read thousands, so the worker
/// stays.
class OpenTable {
 public:
  OpenTable(const FileRequest& request, std::string_view format)
      : file_(request.path), name_(fresh_name()) {
    const ObjectPath path(request.path);
    refuse_pipe(path.file, format);
    PythonCall open{.function = "tables.open_table", .seconds = kNoLimit};
    open.arguments.set("path", std::filesystem::absolute(path.file).string());
    open.arguments.set("tree", path.object);
    open.arguments.set("kind", std::string(format));
    open.arguments.set("sheet", request.csv.sheet);
    open.arguments.set("encoding", request.csv.encoding);
    open.arguments.set("column", request.known.name);
    open.arguments.set("wanted", request.wanted);
    open.arguments.set("is_first", request.earlier == nullptr ? 1 : 0);
    try {
      worker().hold(name_, [&] { return open; });
    } catch (const std::runtime_error& error) {
      const std::string_view reason = error.what();
      throw InputError(fmt::format("the format `{}` is read by Python, which failed: {}", format,
                                   reason.substr(reason.rfind('\n') + 1)),
                       {.file = file_},
                       "install the extra `ordq[formats]`, or run `pip install pandas`; if that is "
                       "not for `python3`, name the interpreter in ORDQ_PYTHON");
    }
  }

  Record ask(const std::string& function, Record arguments = {}) {
    Record answer = worker().call({.function = "tables." + function,
                                   .arguments = std::move(arguments),
                                   .held = {{"table", name_}},
                                   .seconds = kNoLimit});
    if (!answer.has("cause")) return answer;
    const std::string& key = answer.text("option");
    throw InputError(answer.text("cause"), {.file = file_},
                     answer.text("fix") + (key.empty() ? Message() : option(key)));
  }

 private:
  static constexpr double kNoLimit = std::numeric_limits<double>::infinity();

  static PythonWorker& worker() {
    thread_local std::optional<PythonWorker> own;
    return own && own->running() ? *own : own.emplace();
  }

  std::string file_;
  Key name_;
};

class TypedReader final : public TableReader {
 public:
  TypedReader(const FileRequest& request, std::string_view format)
      : table_(request, format),
        known_(request.known.name),
        is_first_file_(request.earlier == nullptr) {
    const Record header = table_.ask("header");
    header_ = {.names = header.texts("names"),
               .place = {.file = request.path},
               .categorical = header.ints("categorical"),
               .textual = header.ints("textual"),
               .within_lists = header.texts("within_lists")};
    require_column_limit(count_of(header_.names), header_.place);
  }

  [[nodiscard]] const TableHeader& header() const override { return header_; }

  Table read(const std::vector<CellUse>& uses) override { return next_part(uses, 0).value(); }

  void read_parts(const std::vector<CellUse>& uses,
                  const std::function<void(Table)>& take) override {
    constexpr int kCellsPerPart = 100'000;
    const int columns = count_of(uses) - static_cast<int>(std::ranges::count(uses, CellUse::kSkip));
    while (std::optional<Table> part = next_part(uses, 100 + kCellsPerPart / std::max(columns, 1)))
      take(*std::move(part));
  }

 private:
  /// For 0 `rows`, all of them. Nothing after the last part.
  std::optional<Table> next_part(const std::vector<CellUse>& uses, int rows) {
    Items wanted = all_items(count_of(uses));
    std::erase_if(wanted, [&](int column) { return uses[column] == CellUse::kSkip; });
    Record request;
    request.set("wanted", wanted);
    request.set("rows", rows);
    Record part = table_.ask("next_part", std::move(request));
    const Integers& places = part.integers("places");
    if (std::exchange(started_, true) && places.empty()) return std::nullopt;
    Table table = table_of_arrays(header_.place.file, std::ssize(places));
    table.lines = places;
    for (const std::string& name : header_.names) table.columns.push_back({.name = name});
    for (const int j : wanted)
      table.columns[j] = column_in(part.take(std::to_string(j)), j, uses[j], table);
    return table;
  }

  [[nodiscard]] Column column_in(const Record& cells, int position, CellUse use,
                                 Table& table) const {
    const std::string& name = header_.names[position];
    if (cells.has("numbers"))
      return column_of_array(name, cells.array("numbers"), 0, use, table.file, table.lines.front());
    const Names& spellings = cells.texts("spellings");
    const Names& codes = cells.texts("codes");
    const Integers& positions = cells.integers("positions");
    const bool is_known = casefold(name) == casefold(known_);
    const bool is_category = std::ranges::count(header_.categorical, position) > 0;
    const bool spells_numbers = std::ranges::all_of(
        spellings, [](const std::string& spelling) { return parse_number(spelling).has_value(); });
    const bool as_codes =
        use == CellUse::kValues && cells.integer("is_scale") != 0 && !spells_numbers;
    // Categories that are all numbers stay numbers for a label, as in ARFF.
    const bool as_words = use == CellUse::kWords || (is_category && !spells_numbers);
    ColumnBuilder builder(name, table.file, '.');
    if (is_known) builder.watch_spellings();
    for (const std::int64_t value : positions) {
      if (value < 0) {
        builder.add_word("", 0);
      } else if (as_codes) {
        builder.add_value(codes[value], 0);
      } else if (as_words) {
        builder.add_word(trim(spellings[value]), 0);
      } else {
        builder.add_value(trim(spellings[value]), 0);
      }
    }
    Column column = builder.take();
    if (as_words) column.type = ColumnType::kText;
    column.declared = cells.integer("declared") != 0;
    column.ordered = cells.integer("ordered") != 0;
    for (std::size_t i = 0; i < spellings.size(); ++i) {
      const std::string label(trim(spellings[i]));
      if (column.declared) column.levels.push_back(label);
      if (!codes[i].empty())
        column.aliases[as_codes ? codes[i] : label] = as_codes ? label : codes[i];
    }
    if (as_codes && is_known && is_first_file_)
      table.notices.push_back(note(fmt::format(
          "column {} is a scale, so its codes count as numbers, also where they have value labels",
          ticked(name))));
    return column;
  }

  OpenTable table_;
  std::string known_;
  bool is_first_file_;
  TableHeader header_;
  bool started_ = false;
};

/// A sheet has titles, empty rows and untyped columns, just as the CSV file that it would be saved
/// as.
class SheetReader final : public TableReader {
 public:
  explicit SheetReader(FileRequest request) {
    const Record sheet = OpenTable(request, "excel").ask("sheet_as_csv");
    unsaved_cells_ = sheet.texts("unsaved_cells");
    request.csv.separator = ',';
    csv_ = csv_reader(TextFile(request.path, TextFile::Contents{sheet.text("text")}), request);
  }

  [[nodiscard]] const TableHeader& header() const override { return csv_->header(); }

  Table read(const std::vector<CellUse>& uses) override {
    require_saved_values(uses);
    return csv_->read(uses);
  }

  Table read_rows(const std::vector<CellUse>& uses, std::span<const std::int64_t> rows) override {
    return csv_->read_rows(uses, rows);
  }

 private:
  void require_saved_values(const std::vector<CellUse>& uses) const {
    for (std::size_t j = 0; j < std::min(uses.size(), unsaved_cells_.size()); ++j) {
      const std::string& cell = unsaved_cells_[j];
      if (uses[j] == CellUse::kSkip || cell.empty()) continue;
      const auto line = static_cast<std::int64_t>(digit_runs(cell).at(0));
      if (line < header().place.line) continue;  // It is part of a title.
      throw InputError(
          fmt::format("formulas in column {} have no saved values, as in cell {}",
                      ticked(header().names[j]), cell),
          {.file = header().place.file, .line = line},
          "recalculate the workbook in Excel or LibreOffice and save it, or have the script that "
          "wrote it write values");
    }
  }

  std::unique_ptr<TableReader> csv_;
  Names unsaved_cells_;  ///< For each column, the last cell whose formula has no value, if any.
};

constexpr std::string_view kParquet = "parquet";
constexpr std::string_view kRoot = "root";
constexpr std::string_view kStata = "stata";
constexpr std::string_view kSpss = "spss";

template <const std::string_view& Name>
std::unique_ptr<TableReader> open_typed(const FileRequest& request) {
  return std::make_unique<TypedReader>(request, Name);
}

}  // namespace

Format excel_format() {
  return {.name = "excel",
          .extensions = {".xlsx", ".xlsm", ".xls", ".ods"},
          .open = open_with<SheetReader>};
}
Format parquet_format() {
  return {.name = kParquet, .extensions = {".parquet", ".pq"}, .open = open_typed<kParquet>};
}
Format root_format() { return {.name = kRoot, .extensions = {".root"}, .open = open_typed<kRoot>}; }
Format stata_format() {
  return {.name = kStata, .extensions = {".dta"}, .open = open_typed<kStata>};
}
Format spss_format() {
  return {.name = kSpss, .extensions = {".sav", ".zsav"}, .open = open_typed<kSpss>};
}

}  // namespace ordq::formats
