#include <fmt/format.h>

#include <algorithm>

#include "apply/unfolding.hpp"
#include "cli/flag_advice.hpp"
#include "cli/flags.hpp"
#include "core/parallel.hpp"
#include "data/prevalences.hpp"
#include "data/spectra.hpp"
#include "quantify/committees.hpp"
#include "report/shares.hpp"

namespace ordq::cli {
namespace {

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
  const CsvOptions csv = with_marks({}, options.marks);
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
  for_each_number(samples, threads, [&, &counts = observed](int row) {
    estimates[row] =
        unfolder.unfold(counts.values.row(row), options.interval, std::max(1, threads / samples));
    estimates[row].name = counts.row_names.empty() ? std::to_string(row) : counts.row_names[row];
  });
  print(notices);
  print(warnings_of(estimates));
  write_shares(options.format, classes, estimates, notices, stdout);
  return kDone;
}

}  // namespace

int unfold(const UnfoldOptions& options) {
  return with_flags_for_keys([&] { return unfold_files(options); });
}

}  // namespace ordq::cli
