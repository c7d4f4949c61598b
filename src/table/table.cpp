#include "table/table.hpp"

#include <fmt/format.h>

#include "table/cell_text.hpp"
#include "table/known_values.hpp"

namespace ordq {
namespace {

/// Where only one of two files has value labels, the second takes the first one's spellings.
Names spellings_beside(const Column& column, const Column& more) {
  Names spellings = more.spellings;
  if (column.aliases.empty() == more.aliases.empty()) return spellings;
  const KnownValues known(column.spellings, column.aliases);
  for (int word = 0; const int found : known.find_all(more.spellings, more.aliases)) {
    if (found != KnownValues::kUnknown) spellings[word] = column.spellings[found];
    ++word;
  }
  return spellings;
}

/// A word that occurs in both columns gets two entries in `spellings`.
void append_cells(Column& column, const Column& more) {
  if (!more.words.empty()) column.words.resize(column.numbers.size(), -1);
  for (const int word : more.words)
    column.words.push_back(word < 0 ? word : word + count_of(column.spellings));
  std::ranges::move(spellings_beside(column, more), std::back_inserter(column.spellings));
  if (!column.aliases.empty()) column.aliases.insert(more.aliases.begin(), more.aliases.end());
  column.numbers.insert(column.numbers.end(), more.numbers.begin(), more.numbers.end());
  if (!column.words.empty()) column.words.resize(column.numbers.size(), -1);
}

Column cells_at(const Column& whole, const Items& rows) {
  Column part{.name = whole.name,
              .type = whole.type,
              .numbers = pick(whole.numbers, rows),
              .words = pick(whole.words, rows),
              .declared = whole.declared,
              .levels = whole.levels,
              .ordered = whole.ordered,
              .aliases = whole.aliases,
              .merged = whole.merged};
  std::map<int, int> kept;
  for (int& word : part.words) {
    if (word < 0) continue;
    const auto [entry, is_new] = kept.try_emplace(word, count_of(kept));
    if (is_new) part.spellings.push_back(whole.spellings[word]);
    word = entry->second;
  }
  if (kept.empty()) part.words.clear();
  return part;
}

}  // namespace

std::string alias_of(const Aliases& aliases, const std::string& value) {
  const auto found = aliases.find(value);
  return found == aliases.end() ? value : found->second;
}

bool Column::means_missing(std::string_view spelling) const {
  return declared ? spelling.empty() : is_missing(spelling);
}

std::string Column::text(int row) const {
  return is_word(row) ? spellings[words[row]] : fmt::format("{}", numbers[row]);
}

Labels map_distinct_cells(const Column& column, const std::function<int(int row)>& number_of) {
  std::map<std::pair<int, double>, int> known;
  Labels numbers;
  for (int row = 0; const double number : column.numbers) {
    // NaN would equal every key, and no cell is infinite.
    const auto [entry, is_new] = known.try_emplace(
        {column.is_word(row) ? column.words[row] : -1, std::isnan(number) ? HUGE_VAL : number});
    if (is_new) entry->second = number_of(row);
    numbers.push_back(entry->second);
    ++row;
  }
  return numbers;
}

Place place_of_row(const std::string& file, std::int64_t row) {
  return {.file = fmt::format("{}, row {} (from 0)", file, row)};
}

Place Table::place(int row) const {
  const auto next = later_files.upper_bound(row);
  const std::string& own = next == later_files.begin() ? file : std::prev(next)->second;
  return binary ? place_of_row(own, lines[row]) : Place{.file = own, .line = lines[row]};
}

Table Table::subset(const Items& chosen) const {
  Table part{.file = file, .lines = pick(lines, chosen), .binary = binary};
  for (const Column& column : columns) part.columns.push_back(cells_at(column, chosen));
  part.sparse.append(sparse, chosen);
  return part;
}

void Table::append(const Table& more) {
  later_files[rows()] = more.file;
  notices.insert(notices.end(), more.notices.begin(), more.notices.end());
  sparse.append(more.sparse, all_items(more.rows()));
  lines.insert(lines.end(), more.lines.begin(), more.lines.end());
  for (std::size_t i = 0; i < columns.size(); ++i) append_cells(columns[i], more.columns[i]);
}

}  // namespace ordq
