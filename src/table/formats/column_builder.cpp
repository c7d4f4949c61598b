#include "table/formats/column_builder.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <memory>

#include "table/cell_text.hpp"
#include "table/column_profile.hpp"

namespace ordq {
namespace {

/// Lengthens `numbers`. Each time that they enter a new stretch of their reserve, the system is
/// asked for all its pages at once, which takes half as long as a fault for each. It may refuse.
void grow_to(Reals& numbers, std::size_t size) {
  constexpr std::size_t kStretch = 8192;
  [[maybe_unused]] const bool enters_stretch = size / kStretch != numbers.size() / kStretch;
  numbers.resize(size);
#ifdef MADV_POPULATE_WRITE
  if (!enters_stretch) return;
  void* first = numbers.data() + size;
  std::size_t bytes = std::min(kStretch, numbers.capacity() - size) * sizeof(double);
  if (std::align(sysconf(_SC_PAGESIZE), 1, first, bytes) != nullptr)
    madvise(first, bytes, MADV_POPULATE_WRITE);
#endif
}

/// Survey tools list the ticked options in ascending order: `1,3`.
bool could_list_options(std::string_view cell) {
  constexpr double kMostOptions = 30;
  const std::vector<double> runs = digit_runs(cell);
  return runs.size() == 2 && runs[0] >= 1 && runs[0] < runs[1] && runs[1] <= kMostOptions &&
         cell == fmt::format("{},{}", runs[0], runs[1]);
}

}  // namespace

void ColumnBuilder::MarkUse::note(std::string_view number, char mark, std::int64_t at_line) {
  if (certain || number.find(mark) == std::string_view::npos) return;
  certain = !could_group_thousands(number, mark);
  if (line > 0) return;
  example = number;
  line = at_line;
}

void ColumnBuilder::MarkUse::merge(const MarkUse& other) {
  certain = certain || other.certain;
  if (other.line == 0 || (line > 0 && line <= other.line)) return;
  example = other.example;
  line = other.line;
}

void ColumnBuilder::add_numbers(std::span<const double> numbers, std::size_t stride) {
  Reals& all = column_.numbers;
  std::size_t place = all.size();
  grow_to(all, place + (numbers.size() + stride - 1) / stride);
  for (std::size_t i = 0; i < numbers.size(); i += stride) all[place++] = numbers[i];
  if (!column_.words.empty()) column_.words.resize(all.size(), -1);
}

void ColumnBuilder::add_value(std::string_view cell, std::int64_t line) {
  std::optional<double> number = parse_number(cell, decimal_.value_or('.'));
  if (number) {
    points_.note(cell, '.', line);
  } else if (!decimal_) {
    number = parse_number(cell, ',');
    if (number) commas_.note(cell, ',', line);
    like_ticked_boxes_ = like_ticked_boxes_ && (!number || could_list_options(cell));
  }
  if (number) {
    add_number(*number);
    note_spelling(*number, cell);
  } else {
    add_word(cell, line);
  }
}

void ColumnBuilder::note_spelling(double number, std::string_view spelling) {
  constexpr std::size_t kMostWatched = 1000;  // More numbers are measurements, and not codes.
  if (!spelt_) return;
  // Programs write whole numbers as `5` or as `5.0`.
  if (const std::size_t last = spelling.find_last_not_of('0');
      last != std::string_view::npos && (spelling[last] == '.' || spelling[last] == ','))
    spelling = spelling.substr(0, last);
  if (spelling.starts_with('+')) spelling.remove_prefix(1);
  std::string text = spelling.empty() ? fmt::format("{:.0f}", number) : std::string(spelling);
  if (constexpr std::string_view kMinus = "−"; text.starts_with(kMinus))
    text.replace(0, kMinus.size(), "-");
  const std::string& first = spelt_->try_emplace(number, text).first->second;
  if (first != text) column_.merged = Names{first, text};
  if (column_.merged || spelt_->size() > kMostWatched) spelt_.reset();
}

void ColumnBuilder::add_word(std::string_view cell, std::int64_t line) {
  const auto [word, is_new] =
      known_words_.try_emplace(std::string(cell), count_of(column_.spellings));
  if (is_new) {
    if (!is_text(cell)) {
      throw InputError(
          fmt::format("{} in column {} is not UTF-8 text", ticked(cell), ticked(column_.name)),
          {.file = *file_, .line = line}, name_the_encoding());
    }
    column_.spellings.emplace_back(cell);
  }
  column_.words.resize(column_.numbers.size(), -1);
  column_.words.push_back(word->second);
  column_.numbers.push_back(NAN);
}

Column ColumnBuilder::take() {
  numeric_ = numeric_ || (commas_.line + points_.line > 0 && profile_of(column_).is_numeric());
  known_words_.clear();
  return std::exchange(column_, {.name = column_.name});
}

void ColumnBuilder::MarkUse::require_certain(char mark, const std::string& file) const {
  if (line == 0 || certain) return;
  std::string whole = example;
  std::erase(whole, mark);
  throw InputError(
      fmt::format("the mark in {} may be a decimal mark or may group thousands", ticked(example)),
      {.file = file, .line = line},
      fmt::format("if it means {}, save numbers without grouped digits", whole) +
          clause("; if it is a fraction, set ", "decimal", {std::string(1, mark)}));
}

void require_one_decimal_mark(const std::vector<ColumnBuilder>& builders, char separator,
                              Notices& notices) {
  ColumnBuilder::MarkUse points;
  ColumnBuilder::MarkUse commas;
  for (const ColumnBuilder& builder : builders) {
    if (!builder.numeric_) continue;
    // Decimal commas are rare in a file that commas separate, so there each column must prove them.
    if (separator == ',') builder.commas_.require_certain(',', *builder.file_);
    if (builder.commas_.line > 0 && (separator == ',' || builder.like_ticked_boxes_))
      notices.push_back(
          note(fmt::format("in column {}, {} is read as a number with a decimal comma",
                           ticked(builder.name()), ticked(builder.commas_.example)) +
               clause("; if it lists ticked boxes, fit with ", "categorical", {builder.name()})));
    points.merge(builder.points_);
    commas.merge(builder.commas_);
  }
  const std::string& file = *builders.front().file_;
  if (points.line > 0 && commas.line > 0) {
    throw InputError(
        fmt::format("numbers have both commas and points: {} on line {} and {} on line {}",
                    ticked(commas.example), commas.line, ticked(points.example), points.line),
        {.file = file, .line = std::max(points.line, commas.line)},
        "save all numbers with one decimal mark, and without grouped digits");
  }
  commas.require_certain(',', file);
  if (separator != ',') points.require_certain('.', file);  // Beside commas, points are decimal.
}

TableBuilder::TableBuilder(const TableHeader& header, const std::vector<CellUse>& uses,
                           std::optional<char> decimal)
    : header_(header),
      uses_(uses),
      takes_number_records_(decimal != ',' && std::ranges::count(uses, CellUse::kWords) == 0) {
  columns_.reserve(uses.size());
  for (const std::string& name : header.names)
    columns_.emplace_back(name, header.place.file, decimal);
  for (int i = 0; i < count_of(uses); ++i) {
    if (uses[i] == CellUse::kValues) unproven_.push_back(i);
  }
}

void TableBuilder::reserve(std::size_t rows) {
  lines_.reserve(rows);
  for (std::size_t i = 0; i < uses_.size(); ++i) {
    if (uses_[i] != CellUse::kSkip) columns_[i].reserve(rows);
  }
}

void TableBuilder::watch_spellings_of(const std::string& column) {
  watched_ = position_in(header_.names, column, casefold);
  if (watched_) columns_[*watched_].watch_spellings();
}

void TableBuilder::add_line(std::int64_t line) {
  if (lines_.size() == std::numeric_limits<int>::max())
    throw InputError("the file has 2^31 rows or more", {.file = header_.place.file, .line = line},
                     "keep fewer rows");
  lines_.push_back(line);
}

void TableBuilder::add_row(const std::vector<std::string_view>& cells, std::int64_t line) {
  deal_waiting_rows();
  add_line(line);
  for (std::size_t i = 0; i < uses_.size(); ++i) {
    const std::string_view cell = i < cells.size() ? cells[i] : "";
    if (uses_[i] == CellUse::kValues) columns_[i].add_value(cell, line);
    if (uses_[i] == CellUse::kWords) columns_[i].add_word(cell, line);
  }
}

void TableBuilder::add_row(const NumberRecord& record, std::int64_t line) {
  constexpr std::size_t kMostWaitingRows = 64;
  add_line(line);
  std::erase_if(unproven_, [&](int i) {
    return !record.spelling(i).empty() && columns_[i].note_point(record.spelling(i), line);
  });
  if (watched_)
    columns_[*watched_].note_spelling(record.numbers()[*watched_], record.spelling(*watched_));
  waiting_.insert(waiting_.end(), record.numbers().begin(), record.numbers().end());
  if (waiting_.size() == kMostWaitingRows * uses_.size()) deal_waiting_rows();
}

void TableBuilder::deal_waiting_rows() {
  if (waiting_.empty()) return;
  for (std::size_t i = 0; i < uses_.size(); ++i) {
    if (uses_[i] == CellUse::kValues)
      columns_[i].add_numbers(std::span(waiting_).subspan(i), uses_.size());
  }
  waiting_.clear();
}

Table TableBuilder::take() {
  deal_waiting_rows();
  if (lines_.empty())
    throw InputError("the file has no rows", header_.place, "add a row for each item");
  Table table{.file = header_.place.file, .lines = std::exchange(lines_, {})};
  for (ColumnBuilder& column : columns_) table.columns.push_back(column.take());
  return table;
}

}  // namespace ordq
