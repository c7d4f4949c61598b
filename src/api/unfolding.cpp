#include "api/unfolding.hpp"

#include "core/parallel.hpp"
#include "data/paths.hpp"

namespace ordq::api {
namespace {

OptionTable event_options(UnfoldOptions& options) {
  return {{.name = "events",
           .field = &options.events,
           .help = "Simulated events, a row each",
           .front_ends = kInCommand,
           .placeholder = "SIM.csv"},
          {.name = "true",
           .field = &options.columns.truth,
           .help = "The column of true values; an empty one is a fake event",
           .front_ends = kInCommand,
           .is_column = true,
           .needs = "events"},
          {.name = "measured",
           .field = &options.columns.measured,
           .help = "The column of measured values; an empty one is a lost event",
           .front_ends = kInCommand,
           .is_column = true,
           .needs = "events"},
          {.name = "weight",
           .field = &options.columns.weight,
           .help = "The column of the simulated events' weights",
           .front_ends = kInCommand,
           .is_column = true,
           .needs = "events"},
          {.name = "data",
           .field = &options.data,
           .help = "The events to unfold, with the measured column",
           .front_ends = kInCommand,
           .placeholder = "DATA.csv",
           .needs = "events"},
          {.name = "events_where",
           .field = &options.events_where,
           .help = "Use just these rows of the simulation",
           .front_ends = kInCommand,
           .placeholder = "COL=VALUE",
           .needs = "events"},
          {.name = "data_where",
           .field = &options.data_where,
           .help = "Use just these rows of the data",
           .front_ends = kInCommand,
           .placeholder = "COL=VALUE",
           .needs = "events"}};
}

OptionTable detector_options(UnfoldOptions& options) {
  return {{.name = "response",
           .field = &options.response,
           .help = "In place of events, counts: a row per measured cell, a column per true bin",
           .front_ends = kInCommand,
           .placeholder = "R.csv",
           .needs = "observed",
           .excludes = {"events"}},
          {.name = "observed",
           .field = &options.observed,
           .help = "A row of counts per sample",
           .front_ends = kInCommand,
           .placeholder = "Q.csv",
           .needs = "response"},
          {.name = "edges",
           .field = &options.edges,
           .help = "The edges of the true bins: E0,E1,.., LOW:HIGH:BINS, or LOW:HIGH:BINS:log",
           .front_ends = kInCommand,
           .placeholder = "EDGES"},
          {.name = "measured_edges",
           .field = &options.measured_edges,
           .help = "The edges of the measured cells",
           .front_ends = kInCommand,
           .placeholder = "EDGES",
           .default_text = "those of the true bins"},
          {.name = "efficiencies",
           .field = &options.efficiencies,
           .help = "Each true bin's probability of being observed",
           .front_ends = kInCommand,
           .placeholder = "LIST|FILE",
           .needs = "response"},
          {.name = "background",
           .field = &options.background,
           .help = "The expected counts of the background in each cell",
           .front_ends = kInCommand,
           .placeholder = "LIST|FILE"},
          {.name = "background_error",
           .field = &options.background_error,
           .help = "The relative error of the background's size, such as 0.1",
           .front_ends = kInCommand | kInPython,
           .range = {.low = 0, .high = 1},
           .needs = "background"},
          {.name = "variation",
           .field = &options.variations,
           .help = "Other events or another response, one standard deviation away",
           .front_ends = kInCommand,
           .placeholder = "NAME=FILE",
           .is_repeated = true}};
}

OptionTable method_options(UnfoldOptions& options) {
  return {{.name = "method",
           .field = &options.method,
           .help = "One of `smooth`, `ibu`, `run`, `o-acc` and `acc`",
           .front_ends = kInCommand | kInPython,
           .default_text = "`smooth`"},
          {.name = "param",
           .field = &options.params,
           .help = "A parameter of the method; `tau` and `max_iter` can be `auto`",
           .front_ends = kInCommand,
           .placeholder = "KEY=VALUE",
           .is_repeated = true},
          {.name = "prior",
           .field = &options.prior,
           .help = "The shares from which `ibu` starts",
           .front_ends = kInCommand,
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
           .needs = "edges",
           .excludes = {"counts"}},
          {.name = "interval",
           .field = &options.interval,
           .help = "95% intervals",
           .front_ends = kInCommand,
           .flag = "--interval,!--no-interval",
           .default_text = "on, and always with a plot"},
          {.name = "covariance",
           .field = &options.covariance,
           .help = "Write the covariance and its parts",
           .front_ends = kInCommand,
           .placeholder = "FILE.csv"},
          {.name = "plot",
           .field = &options.plot,
           .help = "An SVG or PDF file for the spectrum, its correlations and its refolding",
           .front_ends = kInCommand | kInPython,
           .placeholder = "FILE.svg"},
          {.name = "toys",
           .field = &options.toys,
           .help = "The number of toy experiments that give each bin's bias and coverage",
           .front_ends = kInCommand | kInPython,
           .range = {.low = 0, .high = 100'000}}};
}

}  // namespace

SpectrumUnit UnfoldOptions::unit() const {
  if (density) return SpectrumUnit::kDensities;
  return counts ? SpectrumUnit::kCounts : SpectrumUnit::kShares;
}

OptionTable unfold_options(UnfoldOptions& options) {
  return event_options(options) + detector_options(options) + method_options(options) +
         output_options(options);
}

Unfolding unfold(const UnfoldOptions& options, const UnfoldingWork& work) {
  const bool plots = !options.plot.empty();
  if (plots) require_ending(options.plot, {".svg", ".pdf"});
  const UnfoldingMethod method = unfolding_method(options.method, options.params);
  Notices notices;
  UnfoldingInputs inputs = work.read_inputs(notices);
  inputs.background_error = options.background_error;
  check_and_complete(inputs, method, notices);

  const Unfolder unfolder(inputs.detector, method);
  std::vector<Unfolder::Variation> variations;
  variations.reserve(inputs.variations.size());
  for (const auto& [name, detector] : inputs.variations)
    variations.emplace_back(name, Unfolder(detector, method));
  const CountMatrix& observed = inputs.observed;
  const auto samples = static_cast<int>(observed.values.rows());
  for (int row = 0; row < samples; ++row) {
    if (unfolder.signal_events(observed.values.row(row)) > 0) continue;
    throw InputError("the sample has no counts to unfold", observed.place(row),
                     "it needs some beyond the background, in a cell that the response reaches");
  }

  const SpectrumDetail detail{
      .intervals = options.interval || plots,
      .covariance = work.keeps_covariance || plots || !options.covariance.empty()};
  std::vector<Spectrum> spectra(samples);
  const auto unfold_row = [&](int row) {
    spectra[row] = unfolder.unfold(observed.values.row(row), detail,
                                   std::max(1, work.threads / samples), variations);
    spectra[row].sample.name =
        observed.row_names.empty() ? std::to_string(row) : observed.row_names[row];
  };
  for_each_monitored(samples, work.threads, unfold_row, "unfolding", work.monitor);
  for (int row = 0; row < samples && options.toys > 0; ++row)
    spectra[row].closure = unfolder.closure_test(observed.values.row(row), options.unit(),
                                                 options.toys, work.threads, work.monitor);
  return {
      .inputs = std::move(inputs), .spectra = std::move(spectra), .notices = std::move(notices)};
}

}  // namespace ordq::api
