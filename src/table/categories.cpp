#include "table/categories.hpp"

#include <fmt/format.h>

#include <map>

namespace ordq {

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
      words[column.declared ? spelling : casefold(spelling)].push_back(word);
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
