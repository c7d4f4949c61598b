#include "data/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/random.hpp"
#include "data/paths.hpp"

namespace ordq {
namespace {

/// Rows of Friedman's (1991) formula, with X1..X10 uniform on [0, 1) and standard normal noise:
///   Y = 10 sin(pi X1 X2) + 20 (X3 - 1/2)^2 + 10 X4 + 5 X5 + noise
Table friedman_table(int rows, const Key& seed) {
  constexpr int kInputs = 10;
  Table table{.file = "generator `friedman`"};
  for (int j = 1; j <= kInputs; ++j) table.columns.push_back({.name = fmt::format("X{}", j)});
  table.columns.push_back({.name = "Y"});
  Rng rng(seed);
  for (int row = 0; row < rows; ++row) {
    std::array<double, kInputs> x{};
    for (int j = 0; j < kInputs; ++j) table.columns[j].numbers.push_back(x[j] = rng.uniform());
    table.columns.back().numbers.push_back(10 * std::sin(std::numbers::pi * x[0] * x[1]) +
                                           20 * (x[2] - 0.5) * (x[2] - 0.5) + 10 * x[3] + 5 * x[4] +
                                           rng.normal());
    table.lines.push_back(row + 1);
  }
  return table;
}

/// The file, or the numbered files of the folder.
Names labelled_files(const std::string& given, const DataSpec& spec, const Place& place) {
  const std::string path = locate(given, spec.folder, place);
  if (!is_folder_of_tables(path)) return {path};
  const std::map<std::int64_t, std::string> files = numbered_files(path);
  return files_in_sequence(files, files.rbegin()->first + 1, [&](int) { return place; });
}

std::vector<CellUse> uses_of(const ColumnRoles& roles, const DataSpec& spec,
                             const TableHeader& header) {
  std::vector<CellUse> uses(header.names.size(), CellUse::kSkip);
  if (roles.domain) uses[*roles.domain] = CellUse::kValues;
  for (const std::optional<int> column : {roles.group, roles.strata, roles.cluster, roles.pool}) {
    if (column) uses[*column] = CellUse::kWords;
  }
  if (roles.weight) uses[*roles.weight] = CellUse::kValues;
  if (roles.holdout) uses[*roles.holdout] = CellUse::kValues;
  for (const int feature : roles.features) uses[feature] = CellUse::kValues;
  for (const int column : roles.categorical) {
    if (uses[column] != CellUse::kSkip) uses[column] = CellUse::kWords;
  }
  for (const int column : header.textual) {
    if (std::ranges::count(roles.features, column) > 0) uses[column] = CellUse::kWords;
  }
  if (roles.text) uses[*roles.text] = CellUse::kWords;
  const bool is_spelt = !spec.classes.classes.empty() || !spec.multi_label.empty();
  uses[roles.label] = is_spelt ? CellUse::kWords : CellUse::kValues;
  for (const int column : roles.indicators) uses[column] = CellUse::kValues;
  return uses;
}

/// Without a header, a file has all of the plan's columns, or all but an unread label.
Items match_by_number(int columns, const ColumnPlan& plan, const Place& first_row) {
  Items positions = all_items(count_of(plan.header.names));
  if (columns + 1 == count_of(positions) && plan.uses[plan.label] == CellUse::kSkip)
    std::erase(positions, plan.label);
  if (columns == count_of(positions)) return positions;
  throw InputError(fmt::format("the row has {}, but those of {} have {}", counted(columns, "field"),
                               plan.file(), plan.header.names.size()),
                   first_row, "give all files the same columns");
}

/// For each name, its position in the plan; -1 for one that has no name.
Items match_by_name(const Names& names, const ColumnPlan& plan, const Place& header) {
  if (names == plan.header.names) return all_items(count_of(names));
  const auto refuse = [&](const std::string& fault, const std::string& wanted) {
    throw InputError(
        fault, header,
        plan.ignores_others
            ? suggest(wanted, names, "its columns are")
            : fmt::format("give it the feature columns of {}, and no others", plan.file()));
  };
  std::multimap<std::string, int> open;
  for (int i = 0; i < count_of(plan.header.names); ++i)
    open.emplace(casefold(plan.header.names[i]), i);
  std::set<std::string> needed;
  for (const auto& [folded, position] : open) {
    if (plan.uses[position] != CellUse::kSkip) needed.insert(folded);
  }
  Items positions;
  for (const std::string& name : names) {
    const auto [first, end] = open.equal_range(casefold(name));
    auto found = std::find_if(
        first, end, [&](const auto& entry) { return plan.header.names[entry.second] == name; });
    if (found == end) found = first;
    if (found != end) {
      positions.push_back(open.extract(found).mapped());
    } else if (needed.contains(casefold(name))) {
      throw InputError(fmt::format("several columns are named {}", ticked(name)), header,
                       "give each column a name of its own");
    } else if (is_nameless(name) || plan.ignores_others) {
      positions.push_back(-1);
    } else {
      refuse(fmt::format("the file has a surplus column {}", ticked(name)), name);
    }
  }
  for (const auto& [folded, position] : open) {
    const auto other = plan.alternatives.find(position);
    if (other != plan.alternatives.end() && std::ranges::count(positions, other->second) > 0)
      continue;
    if (plan.uses[position] != CellUse::kSkip)
      refuse(fmt::format("the file lacks the column {}", ticked(plan.header.names[position])),
             plan.header.names[position]);
  }
  return positions;
}

void read_into_plan(const std::string& path, const ColumnPlan& plan, const DataSpec& spec,
                    bool in_parts, const std::function<void(Table)>& take) {
  const std::unique_ptr<TableReader> reader = open_alike(path, plan, spec, plan.ignores_others);
  const TableHeader& header = reader->header();
  if (header.sparse != plan.header.sparse)
    throw InputError(fmt::format("{} has sparse features, and this file has none", plan.file()),
                     header.place, "give all files one format");
  const Items positions = header.numbered
                              ? match_by_number(count_of(header.names), plan, header.place)
                              : match_by_name(header.names, plan, header.place);
  std::vector<CellUse> uses;
  for (const int position : positions)
    uses.push_back(position < 0 ? CellUse::kSkip : plan.uses[position]);
  const auto arrange = [&](Table table) {
    std::vector<Column> columns(plan.header.names.size());
    for (std::size_t i = 0; i < positions.size(); ++i) {
      if (positions[i] >= 0) columns[positions[i]] = std::move(table.columns[i]);
    }
    table.columns = std::move(columns);
    take(std::move(table));
  };
  in_parts ? reader->read_parts(uses, arrange) : arrange(reader->read(uses));
}

/// Whether two of its labels are one number, but differ as the versions `3.1` and `3.10` do.
bool has_versions(const Column& label) {
  if (!label.merged) return false;
  const auto [shorter, longer] = std::ranges::minmax(*label.merged, {}, &std::string::size);
  return longer.starts_with(shorter) &&
         longer.find_first_not_of('0', shorter.size()) == std::string::npos;
}

/// Reads the file again, with its labels as they are written.
void keep_versions_apart(const FileRequest& request, const Format& format, SourceTable& source) {
  const int label = source.roles.label;
  const std::string versions = listed(source.table.columns[label].merged.value_or(Names()));
  if (is_pipe(request.path))
    throw InputError(fmt::format("the labels {} may be one class or two", versions),
                     {.file = request.path}, "list the classes with " + option("classes"));
  source.plan.uses[label] = CellUse::kWords;
  source.table = format.open(request)->read(source.plan.uses);
  source.table.columns[label].type = ColumnType::kText;
  source.table.notices.push_back(
      note(fmt::format("labels such as {} are two classes; if they are one number, list the "
                       "classes with ",
                       versions) +
           option("classes")));
}

}  // namespace

Names named_columns(const DataSpec& spec) {
  Names names{spec.label,   spec.text,   spec.group, spec.weight, spec.strata,
              spec.cluster, spec.domain, spec.pool,  spec.holdout};
  for (const Names& entries :
       {spec.indicators, spec.features, spec.categorical, spec.predictions}) {
    for (const std::string& entry : entries)
      std::ranges::move(entries_of_list(entry), std::back_inserter(names));
  }
  std::erase(names, "");
  return names;
}

std::unique_ptr<TableReader> open_alike(const std::string& path, const ColumnPlan& plan,
                                        const DataSpec& spec, bool only_planned) {
  Names wanted;
  Names required;
  for (int i = 0; i < count_of(plan.uses); ++i) {
    if (plan.uses[i] == CellUse::kSkip) continue;
    wanted.push_back(plan.header.names[i]);
    if (!plan.alternatives.contains(i)) required.push_back(wanted.back());
  }
  const KnownColumn known{.name = required.empty() ? "" : required.front(),
                          .may_stand_alone = required.size() == 1 && plan.alternatives.empty()};
  return format_of(path, spec.format)
      .open({.path = path,
             .known = known,
             .csv = spec.csv,
             .table = spec.table,
             .earlier = &plan.header,
             .wanted = std::move(wanted),
             .only_wanted = only_planned});
}

Table read_alike(const std::string& path, const ColumnPlan& plan, const DataSpec& spec) {
  Table whole;
  read_into_plan(path, plan, spec, false, [&](Table table) { whole = std::move(table); });
  return whole;
}

void read_parts_alike(const std::string& path, const ColumnPlan& plan, const DataSpec& spec,
                      const std::function<void(Table)>& take) {
  read_into_plan(path, plan, spec, true, take);
}

SourceTable plan_source(const TableHeader& header, const DataSpec& spec, const Places& places,
                        Notices& notices) {
  const ColumnRoles roles = assign_roles(header, spec, places, notices);
  return {.table = {},
          .roles = roles,
          .plan = {.header = header, .uses = uses_of(roles, spec, header), .label = roles.label}};
}

SourceTable read_source(const DataSpec& spec, const Key& seed, const Places& places,
                        Notices& notices) {
  if (!spec.generator.empty()) {
    Table table = friedman_table(spec.generated_rows, seed.with("friedman"));
    SourceTable source = plan_source(
        {.names = names_of(table.columns), .place = {.file = table.file}}, spec, places, notices);
    source.table = std::move(table);
    return source;
  }
  const Names paths = labelled_files(spec.path, spec, places.of("data.path"));
  const std::string labels =
      spec.label_path.empty() ? ""
                              : locate(spec.label_path, spec.folder, places.of("data.label_path"));
  const FileRequest request{.path = paths.front(),
                            .known = {.name = spec.label},
                            .csv = spec.csv,
                            .table = spec.table,
                            .label_path = labels,
                            .wanted = named_columns(spec)};
  const Format& format = format_of(request.path, spec.format);
  const std::unique_ptr<TableReader> reader = format.open(request);
  SourceTable source = plan_source(reader->header(), spec, places, notices);
  Table& table = source.table = reader->read(source.plan.uses);
  if (!spec.classes.bins && spec.classes.cuts.empty() &&
      has_versions(table.columns[source.roles.label]))
    keep_versions_apart(request, format, source);
  const auto append = [&](std::span<const std::string> further) {
    for (const std::string& path : further) table.append(read_alike(path, source.plan, spec));
  };
  append(std::span(paths).subspan(1));
  if (!spec.test_path.empty()) {
    source.pools.resize(table.rows(), 0);
    if (!spec.validation_path.empty())
      append(labelled_files(spec.validation_path, spec, places.of("data.validation_path")));
    source.pools.resize(table.rows(), 1);
    append(labelled_files(spec.test_path, spec, places.of("data.test_path")));
    source.pools.resize(table.rows(), 2);
  }
  notices.insert(notices.end(), table.notices.begin(), table.notices.end());
  return source;
}

}  // namespace ordq
