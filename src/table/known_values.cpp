#include "table/known_values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "table/cell_text.hpp"

namespace ordq {
namespace {

std::string as_written(std::string_view text) { return std::string(text); }

std::string as_number(std::string_view text) {
  constexpr double kLargestExact = 0x1p53;  // Longer identifiers would round to one number.
  std::string plain = plain_answer(text);
  if (const std::optional<int> truth = truth_value(plain)) return std::to_string(*truth);
  return std::abs(parse_number(plain).value_or(0)) < kLargestExact ? canonical_name(plain) : plain;
}

constexpr std::array kForms{as_written, casefold, plain_answer, as_number};

Names aliases_of(const Names& names, const Aliases& aliases) {
  if (aliases.empty()) return {};
  return column_of<Names>(names, [&](const std::string& name) { return alias_of(aliases, name); });
}

/// A label that several codes share is spelt `label (code)`.
std::string without_code(const std::string& value, const Aliases& aliases) {
  const std::string suffix = fmt::format(" ({})", alias_of(aliases, value));
  return value.ends_with(suffix) ? value.substr(0, value.size() - suffix.size()) : value;
}

/// Takes from `other` what `found` lacks, unless the two contradict each other.
void fill_gaps(Labels& found, const Labels& other) {
  const auto agree = [](int a, int b) { return a == b || std::min(a, b) == KnownValues::kUnknown; };
  if (!std::ranges::equal(found, other, agree)) return;
  std::ranges::transform(found, other, found.begin(), [](int a, int b) { return std::max(a, b); });
}

}  // namespace

KnownValues::SpellingIndex::SpellingIndex(const Names& spellings) {
  for (std::size_t form = 0; form < kForms.size(); ++form) {
    for (int position = 0; const std::string& spelling : spellings)
      by_form_.at(form).emplace(kForms.at(form)(spelling), position++);
  }
}

int KnownValues::SpellingIndex::find(const std::string& text) const {
  for (std::size_t form = 0; form < kForms.size(); ++form) {
    const auto& positions = by_form_.at(form);
    const auto found = positions.find(kForms.at(form)(text));
    if (found == positions.end()) continue;
    // Beside a 2, the number 1 is a code or a count, and no truth value.
    const bool is_mistaken =
        kForms.at(form) == as_number && positions.contains("2") && truth_value(plain_answer(text));
    return is_mistaken ? kUnknown : found->second;
  }
  return kUnknown;
}

KnownValues::KnownValues(Names names, Aliases aliases)
    : names_(std::move(names)),
      aliases_(std::move(aliases)),
      by_name_(names_),
      by_alias_(aliases_of(names_, aliases_)) {}

std::optional<int> KnownValues::find(const std::string& value) const {
  const int position = find_all({value}).front();
  return position == kUnknown ? std::nullopt : std::optional(position);
}

Labels KnownValues::find_all(const Names& values, const Aliases& aliases) const {
  std::vector<Labels> readings{column_of<Labels>(values, [&](const std::string& value) {
    const int position = by_name_.find(value);
    return position != kUnknown || aliases.empty() ? position
                                                   : by_name_.find(without_code(value, aliases));
  })};
  const auto read = [&](const Names& spellings, const SpellingIndex& index) {
    readings.push_back(
        column_of<Labels>(spellings, [&](const std::string& text) { return index.find(text); }));
  };
  if (!aliases.empty()) read(aliases_of(values, aliases), by_name_);
  if (!aliases_.empty()) read(values, by_alias_);
  Labels found = std::ranges::min(
      readings, {}, [](const Labels& reading) { return std::ranges::count(reading, kUnknown); });
  for (const Labels& reading : readings) fill_gaps(found, reading);
  return found;
}

Labels KnownValues::of_rows(const Column& column,
                            const std::function<int(int row)>& otherwise) const {
  Items first_rows;
  const Labels cells = map_distinct_cells(column, [&](int row) {
    first_rows.push_back(row);
    return count_of(first_rows) - 1;
  });
  Labels found = find_all(column_of<Names>(first_rows, [&](int row) { return column.text(row); }),
                          column.aliases);
  for (std::size_t cell = 0; cell < found.size(); ++cell) {
    if (found[cell] == kUnknown) found[cell] = otherwise(first_rows[cell]);
  }
  return pick(found, cells);
}

Aliases KnownValues::aliases_from(const Aliases& of_column) const {
  const auto values = column_of<Names>(of_column, &Aliases::value_type::first);
  const Labels found = find_all(values, of_column);
  Aliases own;
  for (int i = 0; const auto& [value, alias] : of_column) {
    const int position = found[i++];
    if (position == kUnknown || std::ranges::count(found, position) > 1) continue;
    own[names_[position]] = by_name_.find(alias) == position ? value : alias;
  }
  return own;
}

}  // namespace ordq
