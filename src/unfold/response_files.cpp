#include "unfold/response_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "data/prevalences.hpp"
#include "table/cell_text.hpp"
#include "unfold/detector.hpp"

namespace ordq {
namespace {

void transpose_lone_column(CountMatrix& counts) {
  counts = {.file = counts.file,
            .column_names = counts.row_names,
            .row_names = counts.column_names,
            .values = counts.values.transpose(),
            .lines = {counts.lines.front()}};
}

/// Puts the columns in the order of `names` if the file has just those. Otherwise they go by
/// position.
void order_columns(CountMatrix& counts, const Names& names, Notices& notices) {
  if (names.empty() || counts.column_names.empty()) return;
  const Items positions = positions_among(counts.column_names, names);
  if (!positions.empty()) {
    counts.values = counts.values(Eigen::all, positions).eval();
  } else if (counts.column_names != numbers_below(count_of(names)) &&
             names != numbers_below(count_of(names))) {
    notices.push_back(warning(fmt::format(
        "the names in {} are not those of the response, so the order alone counts", counts.file)));
  }
}

/// Labels of bins and totals are numbers too, and would pass for a class or a cell.
void refuse_margins(const CountMatrix& response) {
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

bool has_word(const std::string& name, const Names& words) {
  std::string spaced = casefold(name);
  std::ranges::replace_if(spaced, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  return std::ranges::any_of(words_of(spaced), [&](const std::string& word) {
    return position_in(words, word).has_value();
  });
}

/// scikit-learn's confusion matrices have the true classes in rows.
void refuse_transposed(const CountMatrix& response, const CountMatrix& observed) {
  const Names of_truth{"true", "truth", "actual", "gold", "gen", "generated"};
  const Names of_cells{"pred", "predicted", "prediction", "observed",
                       "obs",  "measured",  "reco",       "rec"};
  const auto all_have = [](const Names& names, const Names& words) {
    return !names.empty() && std::ranges::all_of(names, [&](const std::string& name) {
      return has_word(name, words);
    });
  };
  const auto names_samples = [&](const Names& names) {
    return !names.empty() && !positions_among(observed.column_names, names).empty();
  };
  std::string sign;
  // A corner such as `measured/true` names the rows first.
  const std::string of_rows = response.corner.substr(0, response.corner.find_first_of("\\/|"));
  if (has_word(of_rows, of_truth) && !has_word(of_rows, of_cells))
    sign = "its first column is named " + ticked(response.corner);
  if (all_have(response.row_names, of_truth))
    sign = "its rows have names such as " + ticked(response.row_names.front());
  if (all_have(response.column_names, of_cells))
    sign = "its columns have names such as " + ticked(response.column_names.front());
  if (names_samples(response.column_names) && !response.row_names.empty() &&
      !names_samples(response.row_names) &&
      response.column_names != numbers_below(count_of(response.column_names)) &&
      response.row_names != numbers_below(count_of(response.row_names)) &&
      !all_have(response.row_names, of_cells))
    sign =
        fmt::format("the names in {} are those of its columns, and not of its rows", observed.file);
  if (!sign.empty())
    throw InputError("the response looks transposed: " + sign, {.file = response.file},
                     "give it a row for each observed cell and a column for each true class; if it "
                     "has that form, change the names");
}

}  // namespace

// A header of numbers looks like counts. The other file's shape tells which it is.
Spectra read_spectra(const std::string& response_path, const std::string& observed_path,
                     const CsvOptions& csv, Notices& notices) {
  CountMatrix response = read_count_matrix(response_path, csv);
  CountMatrix observed = read_count_matrix(observed_path, csv);
  if (observed.values.cols() == 1 && observed.values.rows() > 1 && response.values.rows() > 1) {
    if (observed.values.rows() == response.values.rows() + 1 && observed.column_names.empty() &&
        observed.values(0, 0) == 0)
      throw InputError("the first line may be a header or a count", observed.place(0),
                       "remove it, or name the column with a word");
    transpose_lone_column(observed);
  }
  refuse_transposed(response, observed);
  const auto make_header = [&](CountMatrix& counts) {
    notices.push_back(
        note(fmt::format("the first row of {} is taken for its header", counts.file)));
    counts.make_header();
  };
  const Index cells = observed.values.cols();
  if (response.values.rows() == cells + 1 &&
      (response.first_row_counts_from(0) || response.first_row_counts_from(1)))
    make_header(response);
  if (cells > 2 && observed.first_row_counts_from(0)) {
    make_header(observed);
  } else if (cells > 2 && observed.first_row_counts_from(1)) {
    if (response.row_names.empty() || response.row_names.front() != "1")
      throw InputError("the first row may be a header or a sample", observed.place(0),
                       "name the cells with words, or remove the header");
    make_header(observed);
  }
  if (cells != response.values.rows()) {
    throw InputError(
        fmt::format("the row has {}, but {} has {}", counted(cells, "count"), response.file,
                    counted(response.values.rows(), "row")),
        observed.place(0),
        fmt::format("{}give the response a row for each observed cell and a column for each class, "
                    "and the samples a row each",
                    cells == response.values.cols() ? "it may be transposed; " : ""));
  }
  // Only a header could tell a stray separator from a class whose counts were lost.
  if (response.had_empty_columns && response.column_names.empty())
    notices.push_back(warning(fmt::format(
        "{} ends in an empty column and gives {}; if one is missing, fill in its counts",
        response.file, counted(response.values.cols(), "class"))));
  order_columns(observed, response.row_names, notices);
  return {.response = std::move(response), .observed = std::move(observed)};
}

void require_usable(const CountMatrix& response) {
  const Matrix& counts = response.values;
  require_size_limits(counts.rows(), counts.cols(), response.place(0));
  if (counts.isZero(0))
    throw InputError("the response has no events", {.file = response.file},
                     "fill it with the simulation's counts");
  refuse_margins(response);
  const Names classes = response.column_names.empty()
                            ? numbers_below(static_cast<int>(counts.cols()))
                            : response.column_names;
  for (Index j = 0; j < counts.cols(); ++j) {
    if (std::ranges::count(classes, classes[j]) > 1)
      throw InputError("several classes are named " + ticked(classes[j]), {.file = response.file},
                       "give each a name of its own");
    if (counts.col(j).sum() > 0) continue;
    throw InputError(fmt::format("the response has no count for class {}", ticked(classes[j])),
                     {.file = response.file}, "remove its column, or merge it with a neighbour");
  }
}

void note_lost_efficiencies(const CountMatrix& response, Notices& notices) {
  const Vector sums = response.values.colwise().sum();
  if (sums.maxCoeff() > 1.001 || sums.minCoeff() > 0.99) return;
  notices.push_back(
      note(fmt::format("each column of {} is divided by its sum; if those sums are efficiencies, "
                       "give them to `--efficiencies`",
                       response.file)));
}

Matrix read_varied_response(const std::string& path, const CountMatrix& nominal,
                            const CsvOptions& csv) {
  CountMatrix varied = read_count_matrix(path, csv);
  if (varied.values.rows() == nominal.values.rows() + 1 && !nominal.column_names.empty() &&
      (varied.first_row_counts_from(0) || varied.first_row_counts_from(1)))
    varied.make_header();
  const auto refuse = [&](const std::string& difference) {
    throw InputError(
        fmt::format("the variation is on other bins than {}: {}", nominal.file, difference),
        {.file = path}, "fill it with the same true bins and observed cells");
  };
  if (varied.values.rows() != nominal.values.rows() ||
      varied.values.cols() != nominal.values.cols())
    refuse(fmt::format("it has {} and {}", counted(varied.values.rows(), "row"),
                       counted(varied.values.cols(), "column")));
  const auto order_of = [&](const Names& own, const Names& wanted, Index size) {
    if (own.empty() || wanted.empty()) return all_items(size);
    Items positions = positions_among(own, wanted);
    if (positions.empty()) refuse("it names them " + listed(own));
    return positions;
  };
  require_usable(varied);
  return varied.values(order_of(varied.row_names, nominal.row_names, varied.values.rows()),
                       order_of(varied.column_names, nominal.column_names, varied.values.cols()));
}

Vector read_vector(const std::string& flag, const std::string& given, const Names& names,
                   Index size, const CsvOptions& csv, Notices& notices) {
  CountMatrix counts{.file = flag, .lines = {0}};
  if (std::error_code ignored; std::filesystem::exists(given, ignored)) {
    counts = read_count_matrix(given, csv);
    if (counts.values.rows() == 2 && counts.values.cols() == size &&
        (counts.first_row_counts_from(0) || counts.first_row_counts_from(1)))
      counts.make_header();
    if (counts.values.cols() == 1) transpose_lone_column(counts);
  } else {
    std::string spaced = given;
    std::ranges::replace(spaced, ',', ' ');
    const Names words = words_of(spaced);
    counts.values.resize(1, count_of(words));
    for (Index i = 0; const std::string& word : words)
      counts.values(0, i++) = parse_number(word).value_or(-1);
    if ((counts.values.array() < 0).any())
      throw InputError(
          fmt::format("{} is neither a file nor a list of numbers of at least 0", ticked(given)),
          {.file = flag}, "write, for example, `0.5,0.8,1`");
  }
  if (counts.values.rows() != 1 || counts.values.cols() != size)
    throw InputError(
        fmt::format("{} needs {}, not {}", flag, counted(size, "number"), counts.values.size()),
        counts.place(0), "give them as one row or one column");
  order_columns(counts, names, notices);
  return counts.values.row(0);
}

}  // namespace ordq
