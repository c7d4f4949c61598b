#include "data/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "data/friedman.hpp"
#include "data/paths.hpp"

namespace ordq {
namespace {

Names labelled_files(const DataSpec& spec, const Places& places) {
  const std::string path = locate(spec.path, spec.folder, places.of("data.path"));
  if (!std::filesystem::is_directory(path)) return {path};
  const std::map<std::int64_t, std::string> files = numbered_files(path);
  return files_in_sequence(files, files.rbegin()->first + 1,
                           [&](int) { return places.of("data.path"); });
}

std::vector<CellUse> uses_of(const ColumnRoles& roles, const DataSpec& spec, int columns) {
  std::vector<CellUse> uses(columns, CellUse::kSkip);
  if (roles.group) uses[*roles.group] = CellUse::kWords;
  for (const int feature : roles.features) uses[feature] = CellUse::kValues;
  for (const int column : roles.categorical) {
    if (uses[column] != CellUse::kSkip) uses[column] = CellUse::kWords;
  }
  if (roles.text) uses[*roles.text] = CellUse::kWords;
  uses[roles.label] = spec.classes.classes.empty() ? CellUse::kValues : CellUse::kWords;
  return uses;
}

/// Without a header, a file has all of the plan's columns, or all but an unread label.
Items match_by_number(int columns, const ColumnPlan& plan, const Place& first_row) {
  Items positions = all_items(count_of(plan.names));
  if (columns + 1 == count_of(positions) && plan.uses[plan.label] == CellUse::kSkip)
    std::erase(positions, plan.label);
  if (columns == count_of(positions)) return positions;
  throw InputError(fmt::format("the row has {}, but those of {} have {}", counted(columns, "field"),
                               plan.file, plan.names.size()),
                   first_row, "give all files the same columns");
}

/// For each name, its position in the plan; -1 for one that has no name.
Items match_by_name(const Names& names, const ColumnPlan& plan, const Place& header) {
  if (names == plan.names) return all_items(count_of(names));
  const auto refuse = [&](const std::string& fault) {
    throw InputError(fault, header,
                     fmt::format("give it the feature columns of {}, and no others", plan.file));
  };
  std::multimap<std::string, int> open;
  for (int i = 0; i < count_of(plan.names); ++i) open.emplace(fold(plan.names[i]), i);
  Items positions;
  for (const std::string& name : names) {
    const auto [first, end] = open.equal_range(fold(name));
    auto found = std::find_if(first, end,
                              [&](const auto& entry) { return plan.names[entry.second] == name; });
    if (found == end) found = first;
    if (found != end) {
      positions.push_back(open.extract(found).mapped());
    } else if (is_nameless(name)) {
      positions.push_back(-1);
    } else {
      refuse(fmt::format("the file has a surplus column {}", ticked(name)));
    }
  }
  for (const auto& [folded, position] : open) {
    if (plan.uses[position] != CellUse::kSkip)
      refuse(fmt::format("the file lacks the column {}", ticked(plan.names[position])));
  }
  return positions;
}

}  // namespace

Table read_alike(const std::string& path, const ColumnPlan& plan, const CsvOptions& options) {
  Names wanted;
  for (std::size_t i = 0; i < plan.names.size() && wanted.size() < 2; ++i) {
    if (plan.uses[i] != CellUse::kSkip) wanted.push_back(plan.names[i]);
  }
  CsvReader reader(path, options, {.name = wanted.front(), .may_stand_alone = wanted.size() == 1});
  const CsvLayout& layout = reader.layout();
  const Items positions =
      options.header ? match_by_name(layout.names, plan, {.file = path, .line = layout.header_line})
                     : match_by_number(count_of(layout.names), plan,
                                       {.file = path, .line = layout.first_line});
  std::vector<CellUse> uses;
  for (const int position : positions)
    uses.push_back(position < 0 ? CellUse::kSkip : plan.uses[position]);
  Table table = reader.read(uses);
  std::vector<Column> columns(plan.names.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (positions[i] >= 0) columns[positions[i]] = std::move(table.columns[i]);
  }
  table.columns = std::move(columns);
  return table;
}

SourceTable read_source(const DataSpec& spec, const Key& seed, const Places& places,
                        Notices& notices) {
  if (!spec.generator.empty()) {
    Table table = friedman_table(spec.generated_rows, seed.with("friedman"));
    const Names names = names_of(table.columns);
    const ColumnRoles roles =
        assign_roles(names, {.file = table.file, .line = 1}, spec, places, notices);
    ColumnPlan plan{.file = table.file,
                    .names = names,
                    .uses = uses_of(roles, spec, count_of(names)),
                    .label = roles.label};
    return {.table = std::move(table), .roles = roles, .plan = std::move(plan)};
  }
  const Names paths = labelled_files(spec, places);
  CsvReader reader(paths.front(), spec.csv, {.name = spec.label});
  const CsvLayout& layout = reader.layout();
  if (layout.title_lines > 0) {
    notices.push_back(
        fmt::format("note: {} above the table skipped", counted(layout.title_lines, "line")));
  }
  const ColumnRoles roles = assign_roles(
      layout.names, {.file = paths.front(), .line = layout.header_line}, spec, places, notices);
  const ColumnPlan plan{.file = paths.front(),
                        .names = layout.names,
                        .uses = uses_of(roles, spec, count_of(layout.names)),
                        .label = roles.label};
  Table table = reader.read(plan.uses);
  for (std::size_t i = 1; i < paths.size(); ++i) table.append(read_alike(paths[i], plan, spec.csv));
  return {.table = std::move(table), .roles = roles, .plan = plan};
}

}  // namespace ordq
