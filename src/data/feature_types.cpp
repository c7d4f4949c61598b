#include "data/feature_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "table/cell_text.hpp"
#include "table/column_profile.hpp"

namespace ordq {
namespace {

/// A column of so many rows with more distinct values is like an identifier or free text.
int most_categories_in(int rows) {
  constexpr int kFewCategories = 50;
  return std::clamp(rows / 2, kFewCategories, kMostCategories);
}

/// Puts category positions in place of the column's cells. Nothing if it is an identifier or free
/// text that the job did not ask for.
std::optional<Feature> to_categories(Column& column, Categories categories, bool asked_for,
                                     const Places& places, Notices& notices) {
  const int count = count_of(categories.names);
  const std::string summary =
      fmt::format("column {} has {}", ticked(column.name), counted(count, "distinct value"));
  if (asked_for && count > kMostCategories) {
    throw InputError(fmt::format("{}, and the most categories are {}", summary, kMostCategories),
                     places.of("data.features"), "leave the column out, or merge its values");
  }
  if (!asked_for && count > most_categories_in(count_of(categories.codes))) {
    notices.push_back(
        warning(fmt::format("{}, like an identifier or free text, and is left out", summary)));
    return std::nullopt;
  }
  if (categories.merged) {
    notices.push_back(note(fmt::format("in column {}, values such as {} are one category",
                                       ticked(column.name), listed(*categories.merged))));
  }
  for (std::size_t row = 0; row < column.numbers.size(); ++row) {
    const int code = categories.codes[row];
    column.numbers[row] = code >= 0 ? code : std::numeric_limits<double>::quiet_NaN();
  }
  return Feature{
      .name = column.name, .categories = std::move(categories.names), .aliases = column.aliases};
}

/// A language model's answers are categories, even if most are numbers: a new one may be anything.
/// Only a score of many distinct values stays a number.
bool are_few_answers(const Column& column) {
  constexpr int kMostAnswers = 25;
  const Names answers = categories_of(column).names;
  return std::ranges::count_if(answers, [](const std::string& answer) {
           return parse_number(answer).has_value();
         }) <= kMostAnswers;
}

/// A handful of answers, some of them no numbers, such as 0, 1, 2 and `3+`.
bool is_closed_question(const Column& column, const ColumnProfile& profile) {
  constexpr int kMostOptions = 14;
  constexpr int kRowsPerOption = 3;
  return profile.other_words > 0 && !profile.like_measurements &&
         count_of(categories_of(column).names) <=
             std::min(kMostOptions, count_of(column.numbers) / kRowsPerOption);
}

/// A few may be words, such as `unknown`.
bool holds_dates(const Column& column) {
  constexpr int kValuesPerWord = 10;
  const auto words = std::ranges::count_if(column.spellings, [&](const std::string& spelling) {
    return !column.means_missing(spelling) && !is_date(spelling);
  });
  return words * kValuesPerWord <= std::ssize(column.spellings);
}

/// Serial days, Unix times and 20240131 differ from measurements only by their column's name.
bool counts_dates(const Column& column) {
  constexpr double kLeastCount = 1e4;
  const std::string name = casefold(column.name);
  return position_in({"date", "datetime", "timestamp"},
                     name.substr(name.find_last_of(" _.") + 1)) &&
         std::ranges::none_of(column.numbers, [](double count) { return count < kLeastCount; });
}

bool has_dates(const SourceTable& source, int position, const ColumnProfile& profile,
               const DataSpec& spec) {
  const Column& column = source.table.columns[position];
  if (profile.numbers > 0) return spec.features.empty() && counts_dates(column);
  return holds_dates(column) || std::ranges::count(source.plan.header.dates, position) > 0;
}

/// Numbers that are stored as text, and are too many to be categories. Whole ones may be
/// identifiers.
bool spells_measurements(const Column& column) {
  bool has_fraction = false;
  for (const std::string& spelling : column.spellings) {
    if (column.means_missing(spelling)) continue;
    const std::optional<double> number = parse_number(spelling);
    if (!number) return false;
    has_fraction = has_fraction || *number != std::rint(*number);
  }
  return has_fraction &&
         count_of(categories_of(column).names) > most_categories_in(count_of(column.numbers));
}

void note_categories(const std::vector<Feature>& features, Notices& notices) {
  Names categorical;
  for (const Feature& feature : features) {
    if (!feature.categories.empty()) categorical.push_back(feature.name);
  }
  if (!categorical.empty()) notices.push_back(note("read as categories: " + listed(categorical)));
}

}  // namespace

std::vector<Feature> type_features(SourceTable& source, const DataSpec& spec, const Places& places,
                                   Notices& notices) {
  const auto form = source.roles.answers.empty() ? folded_value : plain_answer;
  std::vector<Feature> features;
  for (const int position : source.roles.features) {
    Column& column = source.table.columns[position];
    const bool declared = std::ranges::count(source.roles.categorical, position) > 0 ||
                          (!source.roles.answers.empty() && are_few_answers(column));
    if (!declared && spells_measurements(column)) {
      decode_numbers(column, NAN, NAN);
      source.plan.uses[position] = CellUse::kValues;
    }
    const ColumnProfile profile = profile_of(column);
    std::optional<Feature> feature;
    if (profile.missing == source.table.rows()) {
      notices.push_back(
          omission(fmt::format("column {} is empty and is left out", ticked(column.name))));
    } else if (!declared && has_dates(source, position, profile, spec)) {
      if (spec.features.empty()) {  // Dates are left out, as those of new rows lie outside the
                                    // training range.
        notices.push_back(
            omission(fmt::format("column {} holds dates and is left out", ticked(column.name))));
      } else {
        feature = to_categories(column, categories_of(column), true, places, notices);
      }
    } else if (profile.is_numeric() && !declared && !is_closed_question(column, profile)) {
      require_numbers(source.table, column, profile,
                      "or declare the column with " + option("categorical") +
                          clause(", or leave it out with ", "drop"));
      feature = Feature{.name = column.name, .aliases = column.aliases};
    } else {
      feature = to_categories(column, categories_of(column, form),
                              declared || !spec.features.empty(), places, notices);
    }
    if (!feature) continue;
    feature->column = position;
    features.push_back(std::move(*feature));
  }
  if (source.roles.answers.empty()) note_categories(features, notices);
  if (features.empty() && !source.roles.text && source.table.sparse.values.empty()) {
    throw InputError(
        "no column is left as a feature", places.of("data"),
        "the file needs a numeric or categorical column beside the label, or one that " +
            option("text") + " names");
  }
  return features;
}

}  // namespace ordq
