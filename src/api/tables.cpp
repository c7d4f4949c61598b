#include "api/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "table/formats/reader.hpp"

namespace ordq::api {
namespace {

constexpr const char* kOrigin = "the data";

bool has_names(const Data& data) {
  return std::ranges::any_of(data.columns,
                             [](const Column& column) { return !column.name.empty(); });
}

std::int64_t entries_of(const Column& column) {
  return std::visit([](const auto& values) { return std::ssize(values); }, column.values);
}

std::int64_t length_of(const Column& column) {
  return column.positions.empty() ? entries_of(column) : std::ssize(column.positions);
}

SparseRows checked_rows(const SparseMatrix& matrix) {
  SparseRows rows{
      .width = 1, .starts = matrix.starts, .columns = matrix.columns, .values = matrix.values};
  bool is_valid = rows.starts.front() == 0 && std::ranges::is_sorted(rows.starts) &&
                  rows.starts.back() == std::ssize(rows.columns) &&
                  rows.columns.size() == rows.values.size();
  for (Index row = 0; is_valid && row + 1 < std::ssize(rows.starts); ++row) {
    int previous = -1;
    rows.for_each(row, [&](int column, double value) {
      is_valid = is_valid && column > std::exchange(previous, column) && std::isfinite(value);
    });
    rows.width = std::max<Index>(rows.width, Index{previous} + 1);
  }
  if (!is_valid)
    throw InputError("the sparse matrix is malformed", {},
                     "give each row finite values in ascending columns");
  return rows;
}

/// The position in `data` of each of the plan's columns that is in use, and otherwise -1.
Items positions_in(const Data& data, const ColumnPlan& plan, const Items& order) {
  Items positions(plan.uses.size(), -1);
  Items used = all_items(count_of(plan.uses));
  std::erase_if(used, [&](int column) {
    return column == plan.label || plan.uses[column] == CellUse::kSkip;
  });
  if (order.size() == used.size()) used = order;
  const bool whole_rows = data.columns.size() + 1 == plan.uses.size();
  if (has_names(data) && !plan.header.numbered) {
    const Names names = names_of(data.columns);
    for (const int column : used) positions[column] = position_of(plan.header.names[column], names);
  } else if (data.columns.size() == used.size() && (!whole_rows || !plan.header.numbered)) {
    for (int position = 0; const int column : used) positions[column] = position++;
  } else if (whole_rows) {
    for (const int column : used) positions[column] = column < plan.label ? column : column - 1;
  } else {
    throw InputError(fmt::format("the data have {}, and the model takes {}",
                                 counted(count_of(data.columns), "column"), used.size()),
                     {}, "give the columns that it was fitted on, in their order");
  }
  return positions;
}

ordq::Column cells_at(ordq::Column column, const Items& rows) {
  Table table;
  table.columns.push_back(std::move(column));
  return std::move(table.subset(rows).columns.front());
}

ordq::Column cells_of(const Column& given, const std::string& name, CellUse use,
                      std::int64_t rows) {
  if (length_of(given) != rows)
    throw InputError(fmt::format("column {} has {}, and the data {}", ticked(name),
                                 counted(length_of(given), "value"), counted(rows, "row")),
                     {}, "give each item a value in each column");
  Array array{.shape = {entries_of(given)}, .values = {}};
  std::visit([&](const auto& values) { array.values = values; }, given.values);
  ordq::Column entries = column_of_array(name, array, 0, use, kOrigin);
  if (given.positions.empty()) return entries;
  const auto [least, most] = std::ranges::minmax(given.positions);
  if (least < 0 || most >= entries_of(given))
    throw InputError(fmt::format("column {} has a position outside its values", ticked(name)), {},
                     "count the positions from 0");
  return cells_at(std::move(entries), given.positions);
}

ordq::Column extra_column_of(const Data& about, const Data& items, const ExtraColumn& extra,
                             int rows) {
  const auto has = [](const Data& data, const std::string& name) {
    return !name.empty() && position_in(names_of(data.columns), name, casefold);
  };
  const bool is_named =
      has(about, extra.name) || has(items, extra.name) || extra.other_name.empty();
  const std::string& name = is_named ? extra.name : extra.other_name;
  const Data& data =
      about.columns.empty() || (!has(about, name) && has(items, name)) ? items : about;
  const Column& given = data.columns[position_of(name, names_of(data.columns))];
  ordq::Column column = cells_of(given, given.name, extra.use, rows);
  column.levels = given.order;
  column.ordered = !given.order.empty();
  return column;
}

}  // namespace

int position_of(const std::string& name, const Names& names) {
  const auto exact = std::ranges::count(names, name);
  const auto matches = exact > 0 ? exact : std::ranges::count(names, casefold(name), casefold);
  if (matches == 0)
    throw InputError("the data lack the column " + ticked(name), {},
                     suggest(name, names, "they have"));
  if (matches > 1)
    throw InputError("several columns are named " + ticked(name), {},
                     "give each column a name of its own");
  return *position_in(names, name, casefold);
}

TableHeader header_of(const Data& data) {
  TableHeader header{.names = column_numbers(count_of(data.columns) + 1),
                     .place = {.file = kOrigin},
                     .numbered = !has_names(data),
                     .sparse = !data.sparse.starts.empty()};
  require_column_limit(count_of(data.columns), header.place);
  if (header.numbered && !header.sparse) return header;
  header.numbered = false;  // As in svmlight, whose label has a name.
  if (has_names(data)) header.names = names_of(data.columns);
  header.names.resize(data.columns.size());
  if (!std::ranges::all_of(header.names, is_text))
    throw InputError("a column's name is not UTF-8 text", {}, "rename it");
  std::string label = "label";
  while (std::ranges::count(header.names, label, casefold) > 0) label += '_';
  header.names.push_back(label);
  return header;
}

Table table_of(const Data& data, const Names* labels, const ColumnPlan& plan, const Items& order) {
  if (plan.header.sparse == data.sparse.starts.empty())
    throw InputError("one of the model and the data has sparse features, and the other has none",
                     {}, "give the data in the form that the model was fitted on");
  std::int64_t rows = data.columns.empty() ? 0 : length_of(data.columns.front());
  if (plan.header.sparse) rows = std::ssize(data.sparse.starts) - 1;
  if (rows == 0) throw InputError("the data have 0 rows", {}, "give a row for each item");
  if (labels != nullptr && std::ssize(*labels) != rows)
    throw InputError(fmt::format("there are {} for {}", counted(count_of(*labels), "label"),
                                 counted(rows, "row")),
                     {}, "give each item one label");
  Table table = table_of_arrays(kOrigin, rows);
  if (plan.header.sparse) table.sparse = checked_rows(data.sparse);
  table.columns.resize(plan.uses.size());
  const auto fill = [&](int position, const Column& given) {
    table.columns[position] =
        cells_of(given, plan.header.names[position], plan.uses[position], rows);
  };
  for (int column = 0; const int position : positions_in(data, plan, order)) {
    if (position >= 0) fill(column, data.columns[position]);
    ++column;
  }
  if (labels != nullptr) fill(plan.label, {.name = "", .values = *labels});
  return table;
}

void add_extras(const std::vector<ExtraColumn>& extras, const Data& about, const Data& items,
                Rows& rows) {
  for (const ExtraColumn& extra : extras)
    rows.extras.push_back(extra_column_of(about, items, extra, rows.count()));
}

DataReader::DataReader(const Preprocessor& preprocessor)
    : preprocessor_(preprocessor),
      reader_(preprocessor.layout, preprocessor.spec, {.ignores_others = true}) {}

Table DataReader::table_from(const Data& data) const {
  const auto order = column_of<Items>(preprocessor_.layout.features, &Feature::column);
  return table_of(data, nullptr, reader_.plan(), order);
}

void DataReader::read_parts(const Data& items, const std::vector<ExtraColumn>& extras,
                            const Data& about, const std::function<void(const Rows&)>& take) const {
  constexpr int kRowsPerPart = 8192;
  const Table table = table_from(items);
  Table further;
  for (const ExtraColumn& extra : extras)
    further.columns.push_back(extra_column_of(about, items, extra, table.rows()));
  for (int first = 0; first < table.rows();) {
    Items chosen(std::min(kRowsPerPart, table.rows() - first));
    for (int& row : chosen) row = first++;
    Notices ignored;
    Rows part = reader_.rows_of(table.subset(chosen), ignored);
    part.extras = further.subset(chosen).columns;
    take(part);
  }
}

std::vector<Rows> DataReader::rows_of(const std::vector<const Data*>& outputs,
                                      bool of_members) const {
  if (of_members && !std::holds_alternative<GivenScores>(preprocessor_.encoding))
    throw InputError("the model has its own classifier, so it takes no members' outputs", {},
                     "call `estimate`, or fit it on `posteriors` or `predictions`");
  auto rows = column_of<std::vector<Rows>>(outputs, [&](const Data* data) {
    Notices ignored;
    return reader_.rows_of(table_from(*data), ignored);
  });
  if (rows.empty())
    throw InputError("there are no members' outputs", {}, "give those of at least one");
  if (std::ranges::count(rows, rows.front().count(), &Rows::count) < std::ssize(rows))
    throw InputError("the members' outputs differ in their number of rows", {},
                     "let each member score the same items");
  return rows;
}

}  // namespace ordq::api
