#include "data/unlabelled.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "data/wild_values.hpp"
#include "table/column_profile.hpp"

namespace ordq {
namespace {

/// A column that has both `3.1` and `3.10` means two things by them.
bool is_other_version(const std::string& value, const std::string& category, const Names& column) {
  const std::optional<double> number = parse_number(value);
  return value != category && number && *number != std::rint(*number) &&
         position_in(column, category);
}

/// A code such as -999, or a value in another unit, would put its row into one class for certain.
void blank_wild_values(Reals& numbers, const Feature& feature, int position, UnseenValues& unseen) {
  for (double& number : numbers) {
    if (!is_wild(number, feature.low, feature.high, 0)) continue;
    add_unseen(unseen, position, fmt::format("{}", number));
    number = NAN;
  }
}

}  // namespace

UnlabelledReader::UnlabelledReader(const Dataset& data, DataSpec spec,
                                   const UnlabelledOptions& options)
    : data_(data), spec_(std::move(spec)), plan_(data.plan) {
  plan_.uses.assign(plan_.uses.size(), CellUse::kSkip);
  for (const Feature& feature : data.features) {
    plan_.uses[feature.column] = data.plan.uses[feature.column];
    categories_.emplace_back(feature.categories, feature.aliases);
  }
  if (data.text_column >= 0) plan_.uses[data.text_column] = CellUse::kWords;
  plan_.ignores_others = options.ignores_others;
  for (const ExtraColumn& extra : options.extras) {
    if (extra.other_name.empty() || plan_.header.numbered) {
      const int only = plan_column(extra.other_name.empty() ? extra.name : extra.other_name, extra);
      extras_.emplace_back(only, only);
      continue;
    }
    const std::vector<CellUse> before = plan_.uses;
    const int first = plan_column(extra.name, extra);
    const int second = plan_column(extra.other_name, extra);
    extras_.emplace_back(first, second);
    for (const auto& [own, other] : {std::pair(first, second), std::pair(second, first)}) {
      if (own >= count_of(before) || before[own] == CellUse::kSkip) plan_.alternatives[own] = other;
    }
  }
}

int UnlabelledReader::plan_column(const std::string& name, const ExtraColumn& extra) {
  Names& names = plan_.header.names;
  const int position = position_in(names, name, casefold).value_or(count_of(names));
  if (position == count_of(names)) {
    if (plan_.header.numbered)
      throw InputError("the model's files have no header", {},
                       "give " + option(extra.option) +
                           fmt::format(" a column's number, from 1 to {}", names.size()));
    names.push_back(name);
    plan_.uses.push_back(CellUse::kSkip);
  }
  if (plan_.uses[position] == CellUse::kSkip) plan_.uses[position] = extra.use;
  return position;
}

void UnlabelledReader::recode(Column& column, std::size_t feature, UnseenValues& unseen) const {
  constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
  const Categories own = categories_of(column);
  const KnownValues& categories = categories_[feature];
  Reals known;
  for (const int found : categories.find_all(own.names, column.aliases)) {
    const std::string& name = own.names[known.size()];
    const bool is_new = found == KnownValues::kUnknown ||
                        is_other_version(name, categories.names()[found], own.names);
    known.push_back(is_new ? kMissing : found);
    if (is_new) add_unseen(unseen, static_cast<int>(feature), name);
  }
  for (std::size_t row = 0; row < own.codes.size(); ++row)
    column.numbers[row] = own.codes[row] < 0 ? kMissing : known[own.codes[row]];
}

Rows UnlabelledReader::read(const std::string& path, Notices& notices) const {
  return rows_of(read_alike(path, plan_, spec_), notices);
}

void UnlabelledReader::read_parts(const std::string& path, Notices& notices,
                                  const std::function<void(const Rows&)>& take) const {
  read_parts_alike(path, plan_, spec_,
                   [&](Table table) { take(rows_of(std::move(table), notices)); });
}

Table UnlabelledReader::read_whole_rows(const std::string& path,
                                        std::span<const std::int64_t> rows) const {
  const std::unique_ptr<TableReader> reader = open_alike(path, plan_, spec_);
  std::vector<CellUse> uses(reader->header().names.size(), CellUse::kWords);
  for (const Feature& feature : data_.features) {
    const std::optional<int> column = position_in(reader->header().names, feature.name, casefold);
    if (column && feature.categories.empty()) uses[*column] = CellUse::kValues;
  }
  return reader->read_rows(uses, rows);
}

Rows UnlabelledReader::rows_of(Table table, Notices& notices) const {
  std::vector<Column> extras;
  for (const auto& [first, second] : extras_) {
    const int position = table.columns[first].numbers.empty() ? second : first;
    extras.push_back(table.columns[position]);
    extras.back().name = plan_.header.names[position];
  }
  // A study's thousands of sample files would repeat the notes on its labelled one.
  for (const Notice& notice : table.notices) {
    if (notice.is_warning() ||
        (plan_.ignores_others && !position_in(lines_of(notices), notice.line())))
      notices.push_back(notice);
  }
  if (!table.binary) refuse_totals(table);
  UnseenValues unseen;
  for (std::size_t i = 0; i < data_.features.size(); ++i) {
    const Feature& feature = data_.features[i];
    Column& column = table.columns[feature.column];
    if (!feature.categories.empty()) {
      recode(column, i, unseen);
      continue;
    }
    if (!column.words.empty()) {
      for (const auto& [code, label] : feature.aliases) column.aliases.emplace(label, code);
      decode_numbers(column, feature.low, feature.high);
      require_numbers(table, column, profile_of(column),
                      fmt::format("the column holds numbers in {}",
                                  plan_.ignores_others ? "the labelled file" : plan_.file()));
    }
    // A study's sample files keep their values, as its pools do.
    if (plan_.ignores_others)
      blank_wild_values(column.numbers, feature, static_cast<int>(i), unseen);
  }
  Rows rows = data_.rows_of(table, all_items(table.rows()));
  rows.extras = std::move(extras);
  rows.unseen = std::move(unseen);
  return rows;
}

std::string filled_in(std::int64_t missing) {
  return counted(missing, "missing or unseen value") +
         " filled in with the training mean, or with no category";
}

}  // namespace ordq
