#include "data/label_sets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/code_lists.hpp"
#include "table/cell_text.hpp"
#include "table/known_values.hpp"

namespace ordq {
namespace {

/// The codes of each distinct cell, and which of those each row has; -1 for an empty cell.
struct DistinctLists {
  std::vector<Names> lists{};
  Items first_rows{};
  Labels of_row{};
};

DistinctLists lists_in(const Column& column, const std::string& separator, const Names& known) {
  DistinctLists found;
  found.of_row = map_distinct_cells(column, [&](int row) {
    const std::string text = column.text(row);
    if (column.means_missing(text) && !position_in(known, text)) return -1;
    found.first_rows.push_back(row);
    found.lists.push_back(codes_in(text, separator));
    return count_of(found.lists) - 1;
  });
  return found;
}

/// Each in its most frequent spelling. Numbers come first, by value.
Names distinct_codes(const DistinctLists& found) {
  std::vector<int> rows(found.lists.size());
  for (const int list : found.of_row) {
    if (list >= 0) ++rows[list];
  }
  using Spellings = std::map<std::string, int>;
  std::map<std::pair<double, std::string>, Spellings> sorted;
  for (int list = 0; list < count_of(rows); ++list) {
    for (const std::string& code : found.lists[list])
      sorted[{parse_number(code).value_or(HUGE_VAL), canonical_code(code)}][code] += rows[list];
  }
  return column_of<Names>(sorted, [](const auto& entry) {
    return std::ranges::max_element(entry.second, {}, &Spellings::value_type::second)->first;
  });
}

LabelSets sets_of_lists(const Table& table, const Column& column, const DataSpec& spec,
                        const Place& place, Notices& notices) {
  constexpr int kFewLabels = 30;
  const Names codes = distinct_codes(lists_in(column, spec.multi_label, spec.classes.classes));
  LabelSets sets{.names = with_commas_restored(spec.classes.classes, codes),
                 .coding = {.separator = spec.multi_label}};
  if (sets.names.empty()) {
    refuse_code_lists(codes, column.name, place);
    sets.names = codes;
  }
  if (sets.names.empty() ||
      count_of(sets.names) > std::clamp(table.rows() / 2, kFewLabels, kMostClasses))
    throw InputError(
        fmt::format("column {} has {} in {}", ticked(column.name),
                    counted(count_of(sets.names), "distinct code"), counted(table.rows(), "row")),
        place,
        "check the column and " + option("multi_label") + ", or list the codes of interest in " +
            option("classes"));
  const auto wanted = column_of<Names>(sets.names, canonical_code);
  std::ranges::copy_if(
      codes, std::back_inserter(sets.coding.ignored),
      [&](const std::string& code) { return !position_in(wanted, canonical_code(code)); });
  if (!sets.coding.ignored.empty())
    notices.push_back(omission("codes that " + option("classes") +
                               " does not list get no share: " + listed(sets.coding.ignored)));
  sets.flags = flags_of_lists(table, column, sets.names, sets.coding);
  return sets;
}

Labels flags_in(const Table& table, const Column& column) {
  const KnownValues flags({"0", "1"}, {{"0", "no"}, {"1", "yes"}});
  return flags.of_rows(column, [&](int row) {
    const std::string text = column.text(row);
    if (column.means_missing(text)) return -1;
    throw InputError(fmt::format("column {} is one of several labels, and holds {}",
                                 ticked(column.name), ticked(text)),
                     table.place(row),
                     "give 1 where the row has the label, and 0 where it does not");
  });
}

}  // namespace

void LabelSets::require_both_classes(const Items& rows, const Place& place) const {
  Problems problems;
  for (int label = 0; label < count_of(names); ++label) {
    const auto count = std::ranges::count(pick(flags[label], rows), 1);
    if (count > 0 && count < std::ssize(rows)) continue;
    problems.add(fmt::format("{} labelled row has the label {}, so it cannot be learnt",
                             count == 0 ? "no" : "every", ticked(names[label])),
                 place, "label more rows, or name only the other labels");
  }
  problems.throw_if_any();
}

Names binary_classes(const std::string& label) { return {"without " + label, label}; }

LabelSets label_sets_of(const SourceTable& source, const DataSpec& spec, const Places& places,
                        Notices& notices) {
  const Table& table = source.table;
  LabelSets sets;
  if (spec.indicators.empty()) {
    sets = sets_of_lists(table, table.columns[source.roles.label], spec, places.of("data.label"),
                         notices);
  } else {
    const std::vector<Column> columns = pick(table.columns, source.roles.indicators);
    sets = {.names = names_of(columns), .flags = flags_of_indicators(table, columns)};
  }
  if (const auto unlabelled = std::ranges::count(sets.flags.front(), -1); unlabelled > 0) {
    std::string text = counted(unlabelled, "row") + " without a label dropped";
    if (spec.indicators.empty())
      text += fmt::format("; if an empty cell means that no code applies, write `{}` there",
                          spec.multi_label == " " ? "[]" : spec.multi_label);
    notices.push_back(omission(text));
  }
  if (spec.code.empty()) return sets;
  const std::optional<int> label = position_in(sets.names, spec.code, canonical_code);
  if (!label)
    throw InputError("there is no label " + ticked(spec.code), places.of("data.code"),
                     suggest(spec.code, sets.names, "give one of"));
  return {.names = {sets.names[*label]}, .flags = {sets.flags[*label]}, .coding = sets.coding};
}

LabelFlags flags_of_lists(const Table& table, const Column& column, const Names& names,
                          const Coding& coding) {
  Names known = names;
  known.insert(known.end(), coding.ignored.begin(), coding.ignored.end());
  const DistinctLists found = lists_in(column, coding.separator, known);
  known.emplace_back("none");
  const KnownValues codes(std::move(known));
  std::vector<Items> positions(found.lists.size());
  for (int list = 0; list < count_of(found.lists); ++list) {
    positions[list] = column_of<Items>(found.lists[list], [&](const std::string& code) {
      if (const std::optional<int> position = codes.find(code)) return *position;
      throw InputError(fmt::format("the code {} in column {} is not one of the model's labels",
                                   ticked(code), ticked(column.name)),
                       table.place(found.first_rows[list]),
                       suggest(code, names,
                               fmt::format("write `{}` between codes, and `none` for a row "
                                           "without any; the labels are",
                                           coding.separator)));
    });
  }
  LabelFlags flags(names.size(),
                   column_of<Labels>(found.of_row, [](int list) { return list < 0 ? -1 : 0; }));
  for (int row = 0; row < count_of(found.of_row); ++row) {
    if (found.of_row[row] < 0) continue;
    for (const int label : positions[found.of_row[row]]) {
      if (label < count_of(names)) flags[label][row] = 1;
    }
  }
  return flags;
}

LabelFlags flags_of_indicators(const Table& table, std::span<const Column> columns) {
  auto flags =
      column_of<LabelFlags>(columns, [&](const Column& column) { return flags_in(table, column); });
  for (int row = 0; row < count_of(flags.front()); ++row) {
    for (std::size_t label = 1; label < flags.size(); ++label) {
      const bool is_empty = flags[label][row] < 0;
      if (is_empty == (flags.front()[row] < 0)) continue;
      throw InputError(
          fmt::format("the row has a value in column {}, and none in {}",
                      ticked(columns[is_empty ? 0 : label].name),
                      ticked(columns[is_empty ? label : 0].name)),
          table.place(row),
          "write 0 where a label does not apply; an unlabelled row is empty in all their columns");
    }
  }
  return flags;
}

}  // namespace ordq
