#include "data/prevalences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/column_roles.hpp"
#include "table/cell_text.hpp"
#include "table/formats/list.hpp"

namespace ordq {
namespace {

void require_filled(const Table& table, const Column& column) {
  for (int row = 0; row < table.rows(); ++row) {
    if (!column.is_word(row)) continue;
    throw InputError(fmt::format("{} in column {} is not a number", ticked(column.text(row)),
                                 ticked(column.name)),
                     table.place(row), "give each sample an id, and a share for each class");
  }
}

/// The table's rows in the order of their ids.
Items rows_by_id(const Table& table, const Reals& ids) {
  Items rows = all_items(table.rows());
  std::ranges::stable_sort(rows, {}, [&](int row) { return ids[row]; });
  const int first = ids[rows.front()] == 1 ? 1 : 0;
  for (int i = 0; i < table.rows(); ++i) {
    const double id = ids[rows[i]];
    if (id == first + i) continue;
    throw InputError(i > 0 && id == first + i - 1
                         ? fmt::format("the id {} stands twice", id)
                         : fmt::format("the id is {}, but no row has the id {}", id, first + i),
                     table.place(rows[i]), "number the samples from 0, without gaps");
  }
  return rows;
}

void require_shares(const Prevalences& file, int row) {
  const auto shares = file.shares.row(row);
  const std::string fix = "give shares from 0 to 1 that sum to 1, within 0.001";
  for (const double share : shares) {
    if (share < 0 || share > 1)
      throw InputError(fmt::format("{} is no share", share), file.place(row), fix);
  }
  if (std::abs(shares.sum() - 1) > kShareTolerance) {
    throw InputError(fmt::format("the shares sum to {:.6g}, not to 1", shares.sum()),
                     file.place(row), fix);
  }
}

}  // namespace

Names numbers_below(int count) {
  Names names;
  for (const int number : all_items(count)) names.push_back(std::to_string(number));
  return names;
}

Items positions_among(const Names& names, const Names& wanted) {
  if (names == wanted) return all_items(count_of(names));
  std::map<std::string, int> open;
  for (const std::string& name : names) open.emplace(canonical_name(name), count_of(open));
  if (open.size() != names.size() || names.size() != wanted.size()) return {};
  Items positions;
  for (const std::string& name : wanted) {
    const auto found = open.extract(canonical_name(name));
    if (found.empty()) return {};
    positions.push_back(found.mapped());
  }
  return positions;
}

Items submission_order(const Names& classes) {
  const Items numbered = positions_among(classes, numbers_below(count_of(classes)));
  return numbered.empty() ? all_items(count_of(classes)) : numbered;
}

std::optional<Matrix> Prevalences::shares_of(const Names& names) const {
  const Items positions = positions_among(columns, names);
  if (positions.empty()) return std::nullopt;
  return shares(Eigen::all, positions);
}

void Prevalences::refuse_columns(const Names& classes, std::string fix) const {
  throw InputError(
      columns.size() == classes.size()
          ? fmt::format("the columns {} are not the classes {}", listed(columns), listed(classes))
          : fmt::format("the file has shares of {}, not of {}", counted(count_of(columns), "class"),
                        classes.size()),
      {.file = file, .line = header_line}, std::move(fix));
}

std::optional<double> Prevalences::impossible_share(int row, int size) const {
  for (const double share : shares.row(row)) {
    if (std::abs(share - std::rint(share * size) / size) > 0.0005 + 1e-9) return share;
  }
  return std::nullopt;
}

void Prevalences::check_sizes(const std::vector<int>& sizes, Notices& notices) const {
  for (int row = 0; row < std::min(samples(), count_of(sizes)); ++row) {
    const std::optional<double> share = impossible_share(row, sizes[row]);
    if (!share) continue;
    notices.push_back(
        warning(fmt::format("no sample of {} has the share {} of {}:{}; is that size right?",
                            counted(sizes[row], "item"), *share, file, lines[row])));
    return;
  }
}

Prevalences read_prevalences(const std::string& path) {
  const std::unique_ptr<TableReader> reader =
      formats::csv_format().open({.path = path, .known = {.name = "id"}});
  const Names& names = reader->header().names;
  Prevalences result{.file = path, .header_line = reader->header().place.line};
  const int id = static_cast<int>(std::ranges::find(names, "id", casefold) - names.begin());
  Items columns = all_items(count_of(names));
  std::erase_if(columns, [&](int i) { return i == id || is_nameless(names[i]); });
  if (id == count_of(names) || columns.size() < 2) {
    throw InputError("the header is not `id` and two classes or more",
                     {.file = path, .line = result.header_line},
                     "start the file with `id,0,1,...`");
  }
  const Table table = reader->read(std::vector(names.size(), CellUse::kValues));
  require_filled(table, table.columns[id]);
  const Items rows = rows_by_id(table, table.columns[id].numbers);
  result.first_id = static_cast<int>(table.columns[id].numbers[rows.front()]);
  result.shares.resize(table.rows(), count_of(columns));
  for (Index j = 0; const int column : columns) {
    require_filled(table, table.columns[column]);
    result.columns.push_back(names[column]);
    for (int i = 0; i < table.rows(); ++i)
      result.shares(i, j) = table.columns[column].numbers[rows[i]];
    ++j;
  }
  for (const int row : rows) result.lines.push_back(table.lines[row]);
  for (int row = 0; row < table.rows(); ++row) require_shares(result, row);
  return result;
}

Names submission_header(int classes) {
  Names header = numbers_below(classes);
  header.insert(header.begin(), "id");
  return header;
}

}  // namespace ordq
