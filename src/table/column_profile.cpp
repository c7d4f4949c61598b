#include "table/column_profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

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

void decode_numbers(Column& column, double low, double high) {
  // Among labels such as `1`, `2` and `3+`, a code would be mistaken for a label.
  const bool has_numeric_labels = std::ranges::any_of(column.aliases, [](const auto& entry) {
    return entry.first != entry.second && parse_number(entry.first);
  });
  const auto numbers = column_of<Reals>(column.spellings, [&](const std::string& word) -> double {
    if (const std::optional<double> number = parse_number(word)) return *number;
    if (!column.aliases.contains(word))
      return low >= 0 && high <= 1 ? std::optional<double>(truth_value(word)).value_or(NAN) : NAN;
    const double code = parse_number(column.aliases.at(word)).value_or(NAN);
    return !has_numeric_labels && code >= low - 1 && code <= high + 1 ? code : NAN;
  });
  for (int row = 0; row < count_of(column.words); ++row) {
    if (column.is_word(row) && !std::isnan(numbers[column.words[row]]))
      column.numbers[row] = numbers[std::exchange(column.words[row], -1)];
  }
}

void require_numbers(const Table& table, const Column& column, const ColumnProfile& profile,
                     const Message& other_fix) {
  if (!profile.first_word) return;
  const int row = *profile.first_word;
  const std::string text = column.text(row);
  throw InputError(
      fmt::format("{} in column {} is not a number", ticked(text), ticked(column.name)),
      table.place(row),
      (text.find_first_of("0123456789") != std::string::npos && !text.starts_with("#DIV/")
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

Categories categories_of(const Column& column, std::string (*form)(std::string_view)) {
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
      words[column.declared ? spelling : form(spelling)].push_back(word);
  }
  Labels word_codes(column.spellings.size(), -1);
  for (const auto& [folded, variants] : words) {
    const Names spellings = pick(column.spellings, variants);
    const auto number = numbers.find(parse_number(folded).value_or(HUGE_VAL));
    if (number == numbers.end())
      categories.names.push_back(std::ranges::min(spellings, {}, &std::string::size));
    const int code = number == numbers.end() ? count_of(categories.names) - 1 : number->second;
    for (const int word : variants) {
      word_codes[word] = code;
      if (!categories.merged && column.spellings[word] != categories.names[code])
        categories.merged = Names{categories.names[code], column.spellings[word]};
    }
  }

  for (int row = 0; row < rows; ++row) {
    categories.codes[row] =
        column.is_word(row) ? word_codes[column.words[row]] : numbers[column.numbers[row]];
  }
  return categories;
}

}  // namespace ordq
