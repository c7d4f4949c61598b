#include <fmt/format.h>

#include <algorithm>

#include "cli/flags.hpp"
#include "cli/status_line.hpp"
#include "core/parallel.hpp"
#include "data/prevalences.hpp"
#include "data/spectra.hpp"
#include "infer/unfolding.hpp"
#include "quantify/committees.hpp"
#include "report/shares.hpp"

namespace ordq::cli {
namespace {

Names methods_that(bool Method::* can) {
  Names names;
  for (const Method& method : all_methods()) {
    if (method.*can) names.push_back(method.name);
  }
  return names;
}

Recipe unfolding_recipe(const UnfoldOptions& options) {
  const Method& method = method_named(options.method);
  if (!method.unfolds)
    throw InputError(fmt::format("method `{}` cannot unfold counts", method.name), {},
                     "choose " + listed(methods_that(&Method::unfolds), "or"));
  if (!options.prior.empty() && !method.takes_start)
    throw InputError(fmt::format("only {} starts from a prior",
                                 listed(methods_that(&Method::takes_start), "or")),
                     {}, "remove `--prior`");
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

}  // namespace

int unfold(const UnfoldOptions& options) {
  const Recipe recipe = unfolding_recipe(options);
  Notices notices;
  const CsvOptions& csv = options.reading.csv;
  const std::string response_path = input_path(options.response);
  const auto [response, observed] =
      read_spectra(response_path, input_path(options.observed), csv, notices);
  const Index cells = response.values.rows();
  const Index size = response.values.cols();
  const Names classes =
      response.column_names.empty() ? numbers_below(static_cast<int>(size)) : response.column_names;
  require_usable(response, classes, notices);
  Detector detector{.response = response.values,
                    .efficiencies = Vector::Ones(size),
                    .background = Vector::Zero(cells)};
  if (!options.efficiencies.empty())
    detector.efficiencies = read_vector("--efficiencies", options.efficiencies,
                                        response.column_names, size, csv, notices);
  if (!options.background.empty())
    detector.background =
        read_vector("--background", options.background, response.row_names, cells, csv, notices);
  if (!options.prior.empty())
    detector.prior =
        read_vector("--prior", options.prior, response.column_names, size, csv, notices);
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
  const auto unfold_row = [&, &counts = observed](int row) {
    estimates[row] =
        unfolder.unfold(counts.values.row(row), options.interval, std::max(1, threads / samples));
    estimates[row].name = counts.row_names.empty() ? std::to_string(row) : counts.row_names[row];
  };
  for_each_monitored(samples, threads, unfold_row, "unfolding", StatusLine().monitor());
  const Names worded = texts_of(notices, as_flag);
  print(worded);
  print(warnings_of(estimates));
  write_findings(options.format, plain_findings(classes, estimates), worded, stdout);
  return kDone;
}

}  // namespace ordq::cli
