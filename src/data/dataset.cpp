#include "data/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <unordered_map>

#include "core/environment.hpp"
#include "data/column_roles.hpp"
#include "data/csv.hpp"
#include "data/friedman.hpp"

namespace ordq {
namespace {

namespace fs = std::filesystem;

struct Source {
  Table table;
  ColumnRoles roles;
};

Source read_source(const DataSpec& spec, const Key& seed, const Places& places, Notices& notices) {
  if (!spec.generator.empty()) {
    Table table = friedman_table(spec.generated_rows, seed.with("friedman"));
    ColumnRoles roles = assign_roles(names_of(table.columns), {.file = table.file, .line = 1}, spec,
                                     places, notices);
    return {.table = std::move(table), .roles = std::move(roles)};
  }
  const std::string path = locate_data(spec, places);
  CsvReader reader(path, spec.csv, spec.label);
  const CsvLayout& layout = reader.layout();
  if (layout.title_lines > 0) {
    notices.push_back(
        fmt::format("note: {} above the table skipped", counted(layout.title_lines, "line")));
  }
  ColumnRoles roles =
      assign_roles(layout.names, {.file = path, .line = layout.header_line}, spec, places, notices);
  std::vector<CellUse> uses(layout.names.size(), CellUse::kSkip);
  if (roles.group) uses[*roles.group] = CellUse::kWords;
  for (const int feature : roles.features) uses[feature] = CellUse::kValues;
  for (const int column : roles.categorical) {
    if (uses[column] != CellUse::kSkip) uses[column] = CellUse::kWords;
  }
  uses[roles.label] = spec.classes.classes.empty() ? CellUse::kValues : CellUse::kWords;
  return {.table = reader.read(uses), .roles = std::move(roles)};
}

/// Groups are numbered as they first appear. `NA` may be a name, so only a row with an empty cell
/// is a group by itself.
Labels groups_of(const Column& column, const Items& rows) {
  std::unordered_map<std::string, int> numbers;
  Labels groups;
  int count = 0;
  for (const int row : rows) {
    const std::string name = fold(column.text(row));
    groups.push_back(name.empty() ? count : numbers.try_emplace(name, count).first->second);
    if (groups.back() == count) ++count;
  }
  return groups;
}

/// Puts category positions in place of the column's cells. Nothing if it is an identifier or free
/// text that the job did not ask for.
std::optional<Feature> to_categories(Column& column, bool asked_for, const Places& places,
                                     Notices& notices) {
  constexpr int kFewCategories = 50;
  Categories categories = categories_of(column);
  const int count = count_of(categories.names);
  const std::string summary =
      fmt::format("column {} has {}", ticked(column.name), counted(count, "distinct value"));
  if (asked_for && count > kMostCategories) {
    throw InputError(fmt::format("{}, and the most categories are {}", summary, kMostCategories),
                     places.of("data.features"), "leave the column out, or merge its values");
  }
  if (!asked_for &&
      count > std::clamp(count_of(categories.codes) / 2, kFewCategories, kMostCategories)) {
    notices.push_back(
        fmt::format("warning: {}, like an identifier or free text, and is left out", summary));
    return std::nullopt;
  }
  if (categories.merged) {
    notices.push_back(fmt::format("note: in column {}, values such as {} are one category",
                                  ticked(column.name), listed(*categories.merged)));
  }
  for (std::size_t row = 0; row < column.numbers.size(); ++row) {
    const int code = categories.codes[row];
    column.numbers[row] = code >= 0 ? code : std::numeric_limits<double>::quiet_NaN();
  }
  return Feature{.name = column.name, .categories = std::move(categories.names)};
}

/// Decides what each feature column is, and returns those that are used.
std::vector<const Column*> type_features(Source& source, const DataSpec& spec, const Places& places,
                                         std::vector<Feature>& features, Notices& notices) {
  std::vector<const Column*> used;
  for (const int position : source.roles.features) {
    Column& column = source.table.columns[position];
    const Census census = census_of(column);
    const bool declared = std::ranges::count(source.roles.categorical, position) > 0;
    std::optional<Feature> feature;
    if (census.missing == source.table.rows()) {
      notices.push_back(
          fmt::format("note: column {} is empty and is left out", ticked(column.name)));
    } else if (census.is_numeric() && !declared) {
      require_numbers(source.table, column, census,
                      "or list the column in `categorical` or `drop` under [data]");
      feature = Feature{.name = column.name};
    } else {
      feature = to_categories(column, declared || !spec.features.empty(), places, notices);
    }
    if (!feature) continue;
    features.push_back(std::move(*feature));
    used.push_back(&column);
  }
  Names categorical;
  for (const Feature& feature : features) {
    if (!feature.categories.empty()) categorical.push_back(feature.name);
  }
  if (!categorical.empty()) notices.push_back("note: read as categories: " + listed(categorical));
  if (used.empty()) {
    throw InputError("no column is left as a feature", places.of("data"),
                     "the file needs a numeric or categorical column beside the label");
  }
  return used;
}

Matrix gather(const std::vector<const Column*>& columns, const Items& rows) {
  constexpr int kTile = 256;  // Keeps the rows being written in the cache.
  Matrix values(rows.size(), columns.size());
  for (int first = 0; first < count_of(rows); first += kTile) {
    const int end = first + std::min(kTile, count_of(rows) - first);
    for (int j = 0; j < count_of(columns); ++j) {
      for (int i = first; i < end; ++i) values(i, j) = columns[j]->numbers[rows[i]];
    }
  }
  return values;
}

Key hash_of(const Dataset& data) {
  const Outline& outline = data.outline;
  Key hash = Key().with(outline.labels, outline.groups,
                        std::span<const double>(data.values.data(), data.values.size()));
  for (const Feature& feature : data.features) hash = hash.with(feature.categories.size());
  return hash;
}

}  // namespace

std::string locate_data(const DataSpec& spec, const Places& places) {
  Names candidates{(fs::path(spec.folder) / spec.path).string()};
  const std::optional<std::string> shared = environment("ORDQ_DATA");
  const bool relative = fs::path(spec.path).is_relative();
  if (shared && relative) candidates.push_back((fs::path(*shared) / spec.path).string());
  for (const std::string& candidate : candidates) {
    std::error_code ignored;
    if (fs::exists(candidate, ignored)) return candidate;
  }
  throw InputError(fmt::format("the data file {} does not exist", listed(candidates, "or")),
                   places.of("data.path"),
                   relative ? "put the file beside the job, or set ORDQ_DATA to its folder"
                            : "correct the path");
}

Dataset load_dataset(const DataSpec& spec, const Key& seed, const Places& places,
                     Notices& notices) {
  Source source = read_source(spec, seed, places, notices);
  const Table& table = source.table;
  Classes classes =
      classes_of(table, table.columns[source.roles.label], spec.classes, places, notices);
  if (classes.labels.back() >= 0) refuse_totals(table);
  Items rows = all_items(table.rows());
  std::erase_if(rows, [&](int row) { return classes.labels[row] < 0; });

  Dataset data{.outline = {.classes = std::move(classes.names),
                           .ordered = classes.ordered,
                           .labels = pick(classes.labels, rows)}};
  if (source.roles.group) data.outline.groups = groups_of(table.columns[*source.roles.group], rows);
  data.values = gather(type_features(source, spec, places, data.features, notices), rows);
  if (const Index missing = data.values.array().isNaN().count(); missing > 0) {
    notices.push_back(fmt::format("note: {} filled in with the training mean, or with no category",
                                  counted(missing, "missing value")));
  }
  for (const Feature& feature : data.features) {
    data.outline.width += std::max(1, count_of(feature.categories));
  }
  data.outline.hash = hash_of(data);
  return data;
}

int rows_in_several_pools(const Dataset& data, const std::vector<Items>& pools) {
  struct Twins {
    int count = 0;
    int pool = 0;
    bool spread = false;
  };
  std::unordered_map<Key, Twins> by_content(data.values.rows());
  for (int pool = 0; pool < count_of(pools); ++pool) {
    for (const int row : pools[pool]) {
      const std::span<const double> values(data.values.row(row).data(), data.values.cols());
      Twins& twins = by_content[Key().with(data.outline.labels[row], values)];
      twins.spread = twins.spread || (twins.count > 0 && twins.pool != pool);
      twins.pool = pool;
      ++twins.count;
    }
  }
  int rows = 0;
  for (const auto& [key, twins] : by_content) rows += twins.spread ? twins.count : 0;
  return rows;
}

}  // namespace ordq
