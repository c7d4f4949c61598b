#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "apply/unfolding.hpp"
#include "cli/flags.hpp"
#include "core/parallel.hpp"
#include "data/cell_text.hpp"
#include "data/classes.hpp"
#include "data/count_matrix.hpp"
#include "data/prevalences.hpp"
#include "quantify/committees.hpp"
#include "report/shares.hpp"

namespace ordq::cli {
namespace {

/// The response and the observed counts, with the same cells in the same order.
struct Spectra {
  CountMatrix response;
  CountMatrix observed;
};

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
    notices.push_back(fmt::format(
        "warning: the names in {} are not those of the response, so the order alone counts",
        counts.file));
  }
}

// A header of numbers looks like counts. The other file's shape tells which it is.
Spectra read_spectra(const UnfoldOptions& options, Notices& notices) {
  const CsvOptions csv = with_marks({}, options.marks);
  CountMatrix response = read_count_matrix(input_path(options.response), csv);
  CountMatrix observed = read_count_matrix(input_path(options.observed), csv);
  if (observed.values.cols() == 1 && observed.values.rows() > 1 && response.values.rows() > 1) {
    if (observed.values.rows() == response.values.rows() + 1 && observed.column_names.empty() &&
        observed.values(0, 0) == 0)
      throw InputError("the first line may be a header or a count", observed.place(0),
                       "remove it, or name the column with a word");
    transpose_lone_column(observed);
  }
  const auto make_header = [&](CountMatrix& counts) {
    notices.push_back(
        fmt::format("note: the first row of {} is taken for its header", counts.file));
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
    throw InputError(fmt::format("the row has {}, but {} has {}", counted(cells, "count"),
                                 response.file, counted(response.values.rows(), "row")),
                     observed.place(0),
                     "give the response a row for each observed cell and a column for each class, "
                     "and the samples a row each");
  }
  order_columns(observed, response.row_names, notices);
  return {.response = std::move(response), .observed = std::move(observed)};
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

void require_usable(const CountMatrix& response, const Names& classes, Notices& notices) {
  constexpr Index kMostEntries = 10'000'000;
  const Matrix& counts = response.values;
  if (counts.cols() < 2 || counts.cols() > kMostClasses || counts.size() > kMostEntries) {
    throw InputError(fmt::format("the response has {} and {}", counted(counts.rows(), "row"),
                                 counted(counts.cols(), "column")),
                     response.place(0),
                     fmt::format("give from 2 to {} classes, and at most {}", kMostClasses,
                                 counted(kMostEntries, "count")));
  }
  refuse_margins(response);
  for (Index j = 0; j < counts.cols(); ++j) {
    if (std::ranges::count(classes, classes[j]) > 1)
      throw InputError("several classes are named " + ticked(classes[j]), {.file = response.file},
                       "give each a name of its own");
    if (counts.col(j).sum() > 0) continue;
    throw InputError(fmt::format("the response has no count for class {}", ticked(classes[j])),
                     {.file = response.file}, "remove its column, or merge it with a neighbour");
  }
  if (const Index reached = (counts.rowwise().sum().array() > 0).count(); reached < counts.cols()) {
    notices.push_back(fmt::format(
        "warning: {} cannot determine {}; the estimate leans on the method's smoothing or start",
        counted(reached, "cell"), counted(counts.cols(), "class")));
  }
}

/// A flag's numbers, with commas between them or in a file; `fallback` if it is not given.
Vector read_vector(const std::string& flag, const std::string& given, const Names& names,
                   Vector fallback, Index size, const Marks& marks, Notices& notices) {
  if (given.empty()) return fallback;
  CountMatrix counts{.file = flag, .lines = {0}};
  if (std::error_code ignored; std::filesystem::exists(given, ignored)) {
    counts = read_count_matrix(given, with_marks({}, marks));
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

Recipe unfolding_recipe(const UnfoldOptions& options) {
  const Method& method = method_named(options.method);
  const Names usable{"ibu", "run", "o-acc", "acc"};
  if (std::ranges::count(usable, method.name) == 0)
    throw InputError(fmt::format("method `{}` cannot unfold counts", method.name), {},
                     "choose " + listed(usable, "or"));
  if (!options.prior.empty() && method.name != "ibu")
    throw InputError("only `ibu` starts from a prior", {}, "remove `--prior`");
  ParamTable table = method.params;
  const ParamTable of_classifiers = validation_params() + committee_params();
  std::erase_if(table, [&](const Param& param) {
    return param.name == "cells" || find_named(of_classifiers, param.name) != nullptr;
  });
  Names pairs = options.params;
  const Params given = take_params(table, pairs);
  refuse_other_params(pairs, names_of(table));
  return {.method = &method, .params = with_defaults(table, given)};
}

int unfold_files(const UnfoldOptions& options) {
  const Recipe recipe = unfolding_recipe(options);
  Notices notices;
  const auto [response, observed] = read_spectra(options, notices);
  const Index cells = response.values.rows();
  const Index size = response.values.cols();
  const Names classes =
      response.column_names.empty() ? numbers_below(static_cast<int>(size)) : response.column_names;
  require_usable(response, classes, notices);
  const Detector detector{
      .response = response.values,
      .efficiencies = read_vector("--efficiencies", options.efficiencies, response.column_names,
                                  Vector::Ones(size), size, options.marks, notices),
      .background = read_vector("--background", options.background, response.row_names,
                                Vector::Zero(cells), cells, options.marks, notices),
      .prior = read_vector("--prior", options.prior, response.column_names, {}, size, options.marks,
                           notices)};
  if (detector.efficiencies.minCoeff() < 1e-100 || detector.efficiencies.maxCoeff() > 1)
    throw InputError("an efficiency is not above 0 and at most 1", {.file = "--efficiencies"},
                     "give each class's chance to be observed");
  if (detector.prior.size() > 0 && detector.prior.sum() == 0)
    throw InputError("the prior is all zeros", {.file = "--prior"}, "give each class a weight");

  const Unfolder unfolder(detector, *recipe.method, recipe.params);
  const int samples = static_cast<int>(observed.values.rows());
  for (int row = 0; row < samples; ++row) {
    if (unfolder.signal(observed.values.row(row)).sum() > 0) continue;
    throw InputError("the sample has no counts to unfold", observed.place(row),
                     "it needs some beyond the background, in a cell that the response reaches");
  }
  const int threads = thread_count(options.threads);
  std::vector<SampleEstimate> estimates(samples);
  for_each_number(samples, threads, [&, &counts = observed](int row) {
    estimates[row] =
        unfolder.unfold(counts.values.row(row), options.interval, std::max(1, threads / samples));
    estimates[row].name = counts.row_names.empty() ? std::to_string(row) : counts.row_names[row];
  });
  print(notices);
  print(warnings_of(estimates));
  write_shares(options.format, classes, estimates, stdout);
  return kDone;
}

}  // namespace

int unfold(const UnfoldOptions& options) {
  return with_flags_for_keys([&] { return unfold_files(options); });
}

}  // namespace ordq::cli
