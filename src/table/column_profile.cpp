#include "table/column_profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "table/cell_text.hpp"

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
  std::set<std::string> units;  // A word without a leading number counts as a unit of its own.
  for (const std::string& spelling : column.spellings) {
    if (column.means_missing(spelling)) continue;
    words.insert(spelling);
    units.insert(casefold(
        spelling.substr(std::min(spelling.find_first_not_of("+-0123456789.,"), spelling.size()))));
    if (units.size() > kMostPlaceholders) return false;
  }
  return numbers.size() + words.size() > kMostLevels + kMostPlaceholders ||
         numbers.size() > kMostLevels;
}

}  // namespace

ColumnProfile profile_of(const Column& column) {
  std::vector<int ColumnProfile::*> tallies;
  tallies.reserve(column.spellings.size());
  for (const std::string& spelling : column.spellings) {
    if (column.means_missing(spelling)) {
      tallies.push_back(&ColumnProfile::missing);
    } else {
      tallies.push_back(column.type != ColumnType::kText && is_formatted_number(spelling)
                            ? &ColumnProfile::formatted_numbers
                            : &ColumnProfile::other_words);
    }
  }
  ColumnProfile profile{.numbers = count_of(column.numbers),
                        .like_measurements = !column.words.empty() &&
                                             column.type != ColumnType::kText &&
                                             is_like_measurements(column)};
  for (int row = 0; row < count_of(column.words); ++row) {
    if (!column.is_word(row)) continue;
    const auto progress = tallies[column.words[row]];
    --profile.numbers;
    ++(profile.*progress);
    if (progress != &ColumnProfile::missing && !profile.first_word) profile.first_word = row;
  }
  return profile;
}

void require_numbers(const Table& table, const Column& column, const ColumnProfile& profile,
                     const Message& other_fix) {
  if (!profile.first_word) return;
  const int row = *profile.first_word;
  const std::string text = column.text(row);
  throw InputError(
      fmt::format("{} in column {} is not a number", ticked(text), ticked(column.name)),
      table.place(row),
      (text.find_first_of("0123456789") != std::string::npos
           ? "save numbers without units or grouped digits; "
           : "correct the cell, or leave it empty if it is unknown; ") +
          other_fix);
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

}  // namespace ordq
