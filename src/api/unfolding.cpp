#include "api/unfolding.hpp"

#include <filesystem>

#include "core/parallel.hpp"
#include "data/paths.hpp"

namespace ordq::api {
namespace {

OptionTable simulation_options(UnfoldOptions& options) {
  return {{.name = "events",
           .field = &options.events,
           .help = "Simulated events, a row each",
           .placeholder = "SIM.csv"},
          {.name = "true",
           .field = &options.true_columns,
           .help = "The column of true values on each axis; an empty one is a fake event",
           .is_column = true,
           .needs = "events"},
          {.name = "measured",
           .field = &options.measured_columns,
           .help = "The column of measured values on each axis; an empty one is a lost event",
           .is_column = true},
          {.name = "weight",
           .field = &options.weight,
           .help = "The column of the simulated events' weights",
           .is_column = true},
          {.name = "events_where",
           .field = &options.events_where,
           .help = "Use just these rows of the simulation",
           .placeholder = "COL=VALUE",
           .needs = "events"},
          {.name = "missing",
           .field = &options.missing,
           .help = "The numbers that stand for an empty true or measured value",
           .placeholder = "VALUE,..|none",
           .default_text = "a whole number outside the edges that many events share",
           .needs = "measured"},
          {.name = "response",
           .field = &options.response,
           .help = "In place of events, counts: a row per measured cell, a column per true bin",
           .placeholder = "R.csv|FILE.root:NAME",
           .excludes = {"events"}},
          {.name = "truth",
           .field = &options.truth,
           .help = "All simulated events in each true bin, the lost ones too",
           .placeholder = "LIST|FILE",
           .needs = "response"},
          {.name = "fakes",
           .field = &options.fakes,
           .help = "The simulated events without a true value in each cell",
           .placeholder = "LIST|FILE",
           .needs = "response"},
          {.name = "fakes_error",
           .field = &options.fakes_error,
           .help = "The relative error of the fakes' share of the observed events",
           .default_text = "0.5",
           .range = {.low = 0, .high = 1}},
          {.name = "efficiencies",
           .field = &options.efficiencies,
           .help = "Each true bin's probability of being observed, which multiplies a simulation's",
           .placeholder = "LIST|FILE"},
          {.name = "variations",
           .field = &options.variations,
           .help = "Other events or another response, one standard deviation away; or a pair",
           .flag = "--variation",
           .placeholder = "NAME=UP[,DOWN]",
           .is_repeated = true},
          {.name = "edges",
           .field = &options.edges,
           .help = "The true bins of one axis: E0,E1,.., LOW:HIGH:BINS, or LOW:HIGH:BINS:log",
           .placeholder = "EDGES",
           .is_repeated = true},
          {.name = "measured_edges",
           .field = &options.measured_edges,
           .help = "The measured cells of one axis",
           .placeholder = "EDGES",
           .default_text = "a histogram's, or for events those of the true bins",
           .is_repeated = true}};
}

OptionTable observation_options(UnfoldOptions& options) {
  return {{.name = "data",
           .field = &options.data,
           .help = "The events to unfold, with the measured columns",
           .placeholder = "DATA.csv",
           .needs = "measured"},
          {.name = "data_weight",
           .field = &options.data_weight,
           .help = "The column of their weights, or `none`",
           .is_column = true,
           .needs = "data"},
          {.name = "data_where",
           .field = &options.data_where,
           .help = "Use just these rows of the data",
           .placeholder = "COL=VALUE",
           .needs = "data"},
          {.name = "observed",
           .field = &options.observed,
           .help = "In place of data, a row of counts per sample, or a histogram",
           .placeholder = "Q.csv|FILE.root:NAME",
           .is_repeated = true,
           .excludes = {"data"}},
          {.name = "background",
           .field = &options.background,
           .help = "The expected counts of the background in each cell",
           .placeholder = "LIST|FILE"},
          {.name = "background_events",
           .field = &options.background_events,
           .help = "Measured or simulated events of the background, whose statistical error counts",
           .placeholder = "FILE",
           .needs = "measured"},
          {.name = "background_scale",
           .field = &options.background_scale,
           .help = "The factor on those events, such as the ratio of the exposures",
           .default_text = "1",
           .range = {.low = 0, .high = 1e50, .open_low = true},
           .needs = "background_events"},
          {.name = "background_error",
           .field = &options.background_error,
           .help = "The relative error of the background's size, such as 0.1",
           .range = {.low = 0, .high = 1}}};
}

OptionTable method_options(UnfoldOptions& options) {
  return {{.name = "method",
           .field = &options.method,
           .help = "One of `smooth`, `ibu`, `run`, `o-acc` and `acc`",
           .default_text = "`smooth`, or `ibu` if a parameter or a prior is given"},
          {.name = "param",
           .field = &options.params,
           .help = "A parameter of the method; `tau` and `max_iter` can be `auto`",
           .front_ends = kInCommand,
           .placeholder = "KEY=VALUE",
           .is_repeated = true},
          {.name = "constants",
           .field = &options.constants,
           .help = "A list of `NAME=VALUE` for constants of `smooth`, to fit or to ablate them",
           .front_ends = kInPython},
          {.name = "prior",
           .field = &options.prior,
           .help = "The shares from which `ibu` starts",
           .placeholder = "LIST|FILE"}};
}

OptionTable output_options(UnfoldOptions& options) {
  return {{.name = "counts",
           .field = &options.counts,
           .help = "Give numbers of events, in place of shares",
           .front_ends = kInCommand},
          {.name = "density",
           .field = &options.density,
           .help = "Give events per unit of the true value",
           .front_ends = kInCommand,
           .excludes = {"counts"}},
          {.name = "interval",
           .field = &options.interval,
           .help = "Intervals",
           .front_ends = kInCommand,
           .flag = "--interval,!--no-interval",
           .default_text = "on, and always with a plot"},
          {.name = "level",
           .field = &options.level,
           .help = "The level of the intervals, such as 0.68 for 68%",
           .default_text = "0.95",
           .range = {.low = 0.5, .high = 0.999}},
          {.name = "theory",
           .field = &options.theories,
           .help = "Expected counts in the true bins, to test against the data and to draw",
           .placeholder = "[NAME=]FILE",
           .is_repeated = true},
          {.name = "covariance",
           .field = &options.covariance,
           .help = "Write the covariance and its parts",
           .front_ends = kInCommand,
           .placeholder = "FILE.csv"},
          {.name = "plot",
           .field = &options.plot,
           .help = "An SVG or PDF file for the spectrum, its correlations and its refolding",
           .placeholder = "FILE.svg"},
          {.name = "toys",
           .field = &options.toys,
           .help = "The number of toy experiments that give each bin's bias and coverage",
           .range = {.low = 0, .high = 100'000}}};
}

void check_unfold_options(UnfoldOptions& options) {
  Problems problems;
  check_options(unfold_options, options, problems);
  const bool has_events = !options.events.empty() && !options.true_columns.empty() &&
                          !options.measured_columns.empty() && !options.edges.empty();
  if (!has_events && options.response.empty())
    problems.add("an input is missing", {},
                 "give " + option("events") + ", " + option("true") + ", " + option("measured") +
                     " and " + option("edges") + ", or else " + option("response"));
  if (options.data.empty() && options.observed.empty())
    problems.add("there is nothing to unfold", {},
                 "give " + option("data") + " or " + option("observed"));
  if (options.background_error > 0 && options.background.empty() &&
      options.background_events.empty())
    problems.add(option("background_error") + " has no effect without a background", {},
                 "add " + option("background") + " or " + option("background_events"));
  if (!options.weight.empty() && options.events.empty() && options.background_events.empty())
    problems.add(option("weight") + " has no effect without " + option("events"), {},
                 "for the weights of the data, give " + option("data_weight"));
  problems.throw_if_any();
  if (!options.plot.empty()) require_ending(options.plot, {".svg", ".pdf"});
  if (!options.covariance.empty()) require_ending(options.covariance, {".csv"});
}

void check_outputs(const UnfoldOptions& options, const UnfoldingInputs& inputs) {
  if (options.density && !inputs.detector.grid.has_edges)
    throw InputError(option("density") + " needs the widths of the true bins", {},
                     "add " + option("edges"));
  for (const std::string& input : inputs.files) {
    if (std::error_code ignored; std::filesystem::equivalent(input, options.covariance, ignored))
      throw InputError("the covariance would replace an input", {.file = input},
                       "give " + option("covariance") + " another name");
  }
}

std::vector<Spectrum> spectra_of(const UnfoldingInputs& inputs, const UnfoldingMethod& method,
                                 const UnfoldOptions& options, const UnfoldingWork& work,
                                 Notices& notices) {
  const Measurement& typical = inputs.samples.front().measurement;
  const Unfolder unfolder(inputs.detector, method, typical);
  notices.insert(notices.end(), unfolder.assumptions().begin(), unfolder.assumptions().end());
  std::vector<Unfolder::Variation> variations;
  for (const auto& [name, sides] : inputs.variations) {
    variations.push_back({.name = name, .sides = {}});
    for (const Detector& side : sides) variations.back().sides.emplace_back(side, method, typical);
  }
  check_measured_bins(inputs, unfolder, variations, notices);
  for (const ObservedSample& sample : inputs.samples) {
    if (unfolder.signal_events(sample.measurement.counts.sums) > 0) continue;
    throw InputError("the sample has no counts to unfold", sample.place,
                     "it needs some beyond the background, in a cell that the response reaches");
  }

  const bool plots = !options.plot.empty();
  const SpectrumDetail detail{
      .intervals = options.interval || plots,
      .covariance = work.keeps_covariance || plots || !options.covariance.empty()};
  const int samples = count_of(inputs.samples);
  std::vector<Spectrum> spectra(samples);
  const auto unfold_row = [&](int row) {
    const Histogram<Vector>& counts = inputs.samples[row].measurement.counts;
    spectra[row] = unfolder.unfold(counts, detail, std::max(1, work.threads / samples), variations);
    spectra[row].sample.name = inputs.samples[row].name;
    for (const Theory& theory : inputs.theories)
      spectra[row].theories.push_back(unfolder.test(theory, counts, variations));
  };
  for_each_monitored(samples, work.threads, unfold_row, "unfolding", work.monitor);
  const ToyExperiments toys{.count = options.toys, .unit = options.unit(), .level = options.level};
  for (int row = 0; row < samples && toys.count > 0; ++row)
    spectra[row].closure = unfolder.closure_test(inputs.samples[row].measurement.counts, toys,
                                                 work.threads, work.monitor);
  return spectra;
}

}  // namespace

SpectrumUnit UnfoldOptions::unit() const {
  if (density) return SpectrumUnit::kDensities;
  return counts ? SpectrumUnit::kCounts : SpectrumUnit::kShares;
}

OptionTable unfold_options(UnfoldOptions& options) {
  return simulation_options(options) + observation_options(options) + method_options(options) +
         output_options(options);
}

Unfolding unfold(UnfoldOptions options, const UnfoldingWork& work) {
  check_unfold_options(options);
  if (options.method.empty())
    options.method = options.params.empty() && options.prior.empty() ? "smooth" : "ibu";
  UnfoldingMethod method = unfolding_method(options.method, options.params);
  method.constants = smooth_constants(options.constants);
  Unfolding result;
  result.inputs = read_unfolding_inputs(options, work.held, method, result.notices);
  check_outputs(options, result.inputs);
  result.spectra = spectra_of(result.inputs, method, options, work, result.notices);
  return result;
}

}  // namespace ordq::api
