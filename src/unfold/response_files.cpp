#include "unfold/response_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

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

}  // namespace

CountMatrix read_response(const std::string& path, const CsvOptions& csv, Notices& notices) {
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
  return response;
}

Matrix read_varied_response(const std::string& path, const CountMatrix& nominal,
                            const CsvOptions& csv, Notices& notices) {
  const CountMatrix varied = read_response(path, csv, notices);
  return varied.values(
      matching_order(varied.row_names, nominal.row_names, varied.values.rows(), path),
      matching_order(varied.column_names, nominal.column_names, varied.values.cols(), path));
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

Vector read_list(const std::string& flag, const std::string& given, const Names& names,
                 const CsvOptions& csv) {
  if (given.empty()) return {};
  if (std::error_code ignored; std::filesystem::exists(given, ignored)) {
    const CountMatrix counts = read_counts(given, names, csv);
    if (counts.values.rows() > 1)
      throw InputError(flag + " takes one list of numbers", counts.place(1),
                       "give them as one row or one column");
    return counts.values.row(0);
  }
  std::string spaced = given;
  std::ranges::replace(spaced, ',', ' ');
  Vector numbers = vector_of(column_of<Reals>(
      words_of(spaced), [](const std::string& word) { return parse_number(word).value_or(-1); }));
  if (numbers.size() == 0 || numbers.minCoeff() < 0)
    throw InputError(
        fmt::format("{} is neither a file nor a list of numbers of at least 0", ticked(given)),
        {.file = flag}, "write, for example, `0.5,0.8,1`");
  return numbers;
}

}  // namespace ordq
