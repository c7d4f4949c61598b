#include "unfold/response_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/column_roles.hpp"
#include "data/prevalences.hpp"
#include "table/cell_text.hpp"
#include "unfold/detector.hpp"

namespace ordq {
namespace {

/// The positions of the `wanted` names among those of a file with `size` entries. The default names
/// of pandas, 0, 1, 2 and so on, match any others by position.
Items matching_order(const Names& names, const Names& wanted, Index size, const std::string& file) {
  const auto is_default = [](const Names& own) { return own == numbers_below(count_of(own)); };
  if (Items positions = positions_among(names, wanted); !positions.empty()) return positions;
  if (is_default(names) || is_default(wanted)) return all_items(size);
  throw InputError(fmt::format("the file is on other bins than the response: it names {}, not {}",
                               listed(names), listed(wanted)),
                   {.file = file}, fmt::format("give both the same names; {}", kResponseLayout));
}

/// Labels of bins and totals are numbers too, and would pass for a bin or a cell.
void refuse_labels_and_totals(const CountMatrix& response) {
  const Matrix& counts = response.values;
  const Index rows = counts.rows();
  const Vector steps = counts.col(0).tail(rows - 1) - counts.col(0).head(rows - 1);
  if (rows > 3 && steps.minCoeff() > 0 && steps.maxCoeff() < steps.minCoeff() * (1 + 1e-9))
    throw InputError("the first column rises evenly, like labels of bins", response.place(0),
                     "remove it, or give the file a header that names it `id`");
  const auto ends_in_sums = [](const Matrix& matrix) {
    return matrix.rows() > 2 && matrix.cols() > 2 &&
           matrix.rowwise().sum().isApprox(2 * matrix.rightCols(1), 1e-9);
  };
  if (ends_in_sums(counts) || ends_in_sums(counts.transpose()))
    throw InputError("the last column or row holds the totals of the others",
                     response.place(rows - 1), "remove it");
}

/// The columns of the edges and then that of the counts, or none if the table has another form.
Items edge_and_count_columns(const Table& table, int first_row, int axes) {
  const auto header =
      column_of<Names>(table.columns, [](const Column& own) { return own.text(0); });
  if (position_in(header, "density", casefold))
    throw InputError(
        "the table holds densities", table.place(0),
        "give the expected number of events in each true bin, as `ordq unfold --counts` does");
  Items columns = all_items(count_of(header));
  if (const std::optional<int> estimate = position_in(header, "estimate")) {
    std::erase_if(columns, [&](int j) { return !header[j].starts_with("bin_"); });
    columns.push_back(*estimate);
    return columns;
  }
  if (is_nameless(header.front())) columns.erase(columns.begin());  // The index of pandas.
  const bool has_edges = count_of(columns) == 2 * axes + 1 && table.rows() - first_row > 1;
  return has_edges ? columns : Items();
}

/// A column of names such as `[0, 2)` tells the edges too.
void require_same_intervals(const Table& table, int first_row, const BinLayout& bins) {
  if (bins.edges().empty() || table.rows() - first_row != bins.size()) return;
  const Names wanted = names_of_bins(bins.edges());
  for (const Column& column : table.columns) {
    for (int row = first_row; const std::string& name : wanted) {
      if (const std::string own = column.text(row++); own.starts_with('[') && own != name)
        throw InputError(fmt::format("the table is on other bins: it has {} in place of {}",
                                     ticked(own), ticked(name)),
                         table.place(row - 1), "give it the true bins, in their order");
    }
  }
}

/// `row` starts with the lower and the upper edge on each axis.
void require_edges_of_bin(const Vector& row, Index bin, const BinLayout& bins, const Place& place) {
  if (row.size() != 2 * bins.dimensions() + 1)
    throw InputError("the table is on other bins: it has another number of axes", place,
                     "give it the axes of the true bins");
  std::vector<BinnedAxis> given = bins.axes;
  for (Index axis = bins.dimensions() - 1; axis >= 0; bin /= bins.axes[axis--].bins) {
    Vector& edges = given[axis].edges;
    if (edges.size() > 0) edges.segment(bin % given[axis].bins, 2) = row.segment(2 * axis, 2);
  }
  bins.require_same(given, "the table", place);
}

}  // namespace

CountMatrix read_response(const std::string& path, const Names& cells, const Names& bins,
                          const CsvOptions& csv, Notices& notices) {
  CountMatrix response = read_count_matrix(path, csv);
  require_size_limits(response.values.rows(), response.values.cols(), response.place(0));
  if (response.values.isZero(0))
    throw InputError("the response has no events", {.file = path},
                     "fill it with the simulation's counts");
  refuse_labels_and_totals(response);
  for (const std::string& bin : response.column_names) {
    if (std::ranges::count(response.column_names, bin) > 1)
      throw InputError("several true bins are named " + ticked(bin), {.file = path},
                       "give each a name of its own");
  }
  // Only a header could tell a stray separator from a bin whose counts were lost.
  if (response.had_empty_columns && response.column_names.empty())
    notices.push_back(warning(fmt::format(
        "{} ends in an empty column and gives {}; if one is missing, fill in its counts", path,
        counted(response.values.cols(), "true bin"))));
  Matrix& values = response.values;
  values = values(matching_order(response.row_names, cells, values.rows(), path),
                  matching_order(response.column_names, bins, values.cols(), path))
               .eval();
  return response;
}

CountMatrix read_counts(const std::string& path, const Names& names, const CsvOptions& csv) {
  CountMatrix counts = read_count_matrix(path, csv);
  if (counts.values.cols() == 1 && counts.values.rows() > 1) {
    std::swap(counts.row_names, counts.column_names);
    counts.values.transposeInPlace();
  }
  const Items order = matching_order(counts.column_names, names, counts.values.cols(), path);
  counts.values = counts.values(Eigen::all, order).eval();
  return counts;
}

std::optional<Vector> read_table_of_bins(const std::string& path, const BinLayout& bins,
                                         const CsvOptions& csv) {
  Table table = read_all_cells(path, csv);
  drop_spare_columns(table);
  const int first_row = table.columns.back().is_word(0) ? 1 : 0;
  require_same_intervals(table, first_row, bins);
  const Items columns = edge_and_count_columns(table, first_row, bins.dimensions());
  if (columns.empty()) return std::nullopt;
  const int rows = table.rows() - first_row;
  bins.require_same({{.bins = rows}}, "the table", {.file = path});
  Matrix numbers(rows, count_of(columns));
  for (Index j = 0; j < numbers.cols(); ++j)
    numbers.col(j) = vector_of(table.columns[columns[j]].numbers).tail(rows);
  for (int row = 0; row < rows; ++row) {
    const Place place = table.place(first_row + row);
    if (!numbers.row(row).allFinite())
      throw InputError("an edge or a count is no number", place, "correct it");
    if (numbers.cols() > 1) require_edges_of_bin(numbers.row(row), row, bins, place);
  }
  return numbers.rightCols(1);
}

}  // namespace ordq
