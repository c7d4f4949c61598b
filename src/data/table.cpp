#include "data/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "data/cell_text.hpp"

namespace ordq {
namespace {

bool is_like_measurements(const Column& column) {
  constexpr std::size_t kMostLevels = 12;
  constexpr std::size_t kMostPlaceholders = 2;
  std::set<double> numbers;
  for (int row = 0; row < count_of(column.numbers) && numbers.size() <= kMostLevels; ++row) {
    if (!column.is_word(row)) numbers.insert(column.numbers[row]);
  }
  std::set<std::string_view> words;
  std::set<std::string> units;  // A word that no number starts counts as a unit of its own.
  for (const std::string& spelling : column.spellings) {
    if (column.means_missing(spelling)) continue;
    words.insert(spelling);
    units.insert(fold(
        spelling.substr(std::min(spelling.find_first_not_of("+-0123456789.,"), spelling.size()))));
    if (units.size() > kMostPlaceholders) return false;
  }
  return numbers.size() + words.size() > kMostLevels + kMostPlaceholders ||
         numbers.size() > kMostLevels;
}

/// A word that both have then has two places in `spellings`.
void append_cells(Column& column, const Column& more) {
  if (!more.words.empty()) column.words.resize(column.numbers.size(), -1);
  for (const int word : more.words)
    column.words.push_back(word < 0 ? word : word + count_of(column.spellings));
  column.spellings.insert(column.spellings.end(), more.spellings.begin(), more.spellings.end());
  column.numbers.insert(column.numbers.end(), more.numbers.begin(), more.numbers.end());
  if (!column.words.empty()) column.words.resize(column.numbers.size(), -1);
}

}  // namespace

bool Column::means_missing(std::string_view spelling) const {
  return declared ? spelling.empty() : is_missing(spelling);
}

std::string Column::text(int row) const {
  return is_word(row) ? spellings[words[row]] : fmt::format("{}", numbers[row]);
}

Place place_of_row(const std::string& file, std::int64_t row) {
  return {.file = fmt::format("{}, row {} (from 0)", file, row)};
}

Place Table::place(int row) const {
  const auto next = later_files.upper_bound(row);
  const std::string& own = next == later_files.begin() ? file : std::prev(next)->second;
  return binary ? place_of_row(own, lines[row]) : Place{.file = own, .line = lines[row]};
}

void Table::append(const Table& more) {
  later_files[rows()] = more.file;
  notices.insert(notices.end(), more.notices.begin(), more.notices.end());
  sparse.append(more.sparse, all_items(more.rows()));
  lines.insert(lines.end(), more.lines.begin(), more.lines.end());
  for (std::size_t i = 0; i < columns.size(); ++i) append_cells(columns[i], more.columns[i]);
}

Census census_of(const Column& column) {
  std::vector<int Census::*> tallies;
  tallies.reserve(column.spellings.size());
  for (const std::string& spelling : column.spellings) {
    if (column.means_missing(spelling)) {
      tallies.push_back(&Census::missing);
    } else {
      tallies.push_back(is_formatted_number(spelling) ? &Census::formatted_numbers
                                                      : &Census::other_words);
    }
  }
  Census census{.numbers = count_of(column.numbers),
                .like_measurements = !column.words.empty() && is_like_measurements(column)};
  for (int row = 0; row < count_of(column.words); ++row) {
    if (!column.is_word(row)) continue;
    const auto tally = tallies[column.words[row]];
    --census.numbers;
    ++(census.*tally);
    if (tally != &Census::missing && !census.first_word) census.first_word = row;
  }
  return census;
}

void require_numbers(const Table& table, const Column& column, const Census& census,
                     std::string_view other_fix) {
  if (!census.first_word) return;
  const int row = *census.first_word;
  const std::string text = column.text(row);
  throw InputError(
      fmt::format("{} in column {} is not a number", ticked(text), ticked(column.name)),
      table.place(row),
      fmt::format("{}; {}",
                  text.find_first_of("0123456789") != std::string::npos
                      ? "save numbers without units or grouped digits"
                      : "correct the cell, or leave it empty if it is unknown",
                  other_fix));
}

void refuse_totals(const Table& table) {
  constexpr int kFewestRows = 4;
  const int last = table.rows() - 1;
  int sums = 0;
  for (const Column& column : table.columns) {
    if (last < kFewestRows || column.numbers.empty() || column.is_word(last)) continue;
    double sum = 0;
    int terms = 0;
    for (int row = 0; row < last; ++row) {
      if (column.is_word(row) || column.numbers[row] == 0) continue;
      sum += column.numbers[row];
      ++terms;
    }
    if (std::abs(column.numbers[last] - sum) > 1e-4 * std::abs(sum)) return;
    sums += sum != 0 && terms >= kFewestRows ? 1 : 0;  // Fewer may add up by chance.
  }
  if (sums > 0)
    throw InputError("the last row holds the sums of the columns", table.place(last),
                     "remove the row of totals");
}

Categories categories_of(const Column& column) {
  const int rows = count_of(column.numbers);
  std::map<double, int> numbers;
  for (int row = 0; row < rows; ++row) {
    if (!column.is_word(row)) numbers[column.numbers[row]];
  }
  Categories categories{.names = {}, .codes = Labels(rows)};
  for (auto& [number, code] : numbers) {
    code = count_of(categories.names);
    categories.names.push_back(fmt::format("{}", number));
  }

  std::map<std::string, Items> words;
  for (int word = 0; word < count_of(column.spellings); ++word) {
    const std::string& spelling = column.spellings[word];
    if (!column.means_missing(spelling))
      words[column.declared ? spelling : fold(spelling)].push_back(word);
  }
  Labels word_codes(column.spellings.size(), -1);
  for (const auto& [folded, variants] : words) {
    for (const int word : variants) word_codes[word] = count_of(categories.names);
    categories.names.push_back(column.spellings[variants.front()]);
    for (const int word : variants) {
      if (categories.merged || column.spellings[word] == categories.names.back()) continue;
      categories.merged = Names{categories.names.back(), column.spellings[word]};
    }
  }

  for (int row = 0; row < rows; ++row) {
    categories.codes[row] =
        column.is_word(row) ? word_codes[column.words[row]] : numbers[column.numbers[row]];
  }
  return categories;
}

}  // namespace ordq
