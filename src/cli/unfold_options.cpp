#include "cli/option_flags.hpp"
#include "cli/options.hpp"

namespace ordq::cli {
namespace {

/// Returns `--events`.
CLI::Option* add_events(CLI::App& app, UnfoldOptions& options, CLI::Option* edges) {
  CLI::Option* events = app.add_option("--events", options.events, "Simulated events, a row each")
                            ->type_name("SIM.csv");
  const auto add = [&](const char* flag, std::string& field, const char* type, const char* help) {
    return app.add_option(flag, field, help)->type_name(type)->needs(events);
  };
  events->needs(add("--true", options.columns.truth, "COL",
                    "The column of true values; an empty one is a fake event"));
  events->needs(add("--measured", options.columns.measured, "COL",
                    "The column of measured values; an empty one is a lost event"));
  add("--weight", options.columns.weight, "COL", "The column of the simulated events' weights");
  events->needs(
      add("--data", options.data, "DATA.csv", "The events to unfold, with the measured column"));
  add("--events-where", options.events_where, "COL=VALUE", "Use just these rows of the simulation");
  add("--data-where", options.data_where, "COL=VALUE", "Use just these rows of the data");
  return events->needs(edges);
}

void add_outputs(CLI::App& app, UnfoldOptions& options, CLI::Option* edges) {
  CLI::Option* counts = app.add_flag_callback(
      "--counts", [&] { options.unit = SpectrumUnit::kCounts; },
      "Give numbers of events, in place of shares");
  app.add_flag_callback(
         "--density", [&] { options.unit = SpectrumUnit::kDensities; },
         "Give events per unit of the true value")
      ->needs(edges)
      ->excludes(counts);
  app.add_flag("--interval,!--no-interval", options.interval, "95% intervals (default: on)");
  app.add_option("--covariance", options.covariance, "Write the covariance and its parts")
      ->type_name("FILE.csv");
  app.add_option("--plot", options.plot, "Draw the spectrum, its correlations and its refolding")
      ->type_name("FILE.svg");
  app.add_option("--toys", options.toys, "Give each bin's bias and coverage in N toy experiments")
      ->type_name("N")
      ->check(CLI::Range(1, 100'000).description(""));
  add_output_format(app, options.format);
}

}  // namespace

void bind_unfold(CLI::App& app, UnfoldOptions& options) {
  CLI::Option* edges =
      app.add_option("--edges", options.edges,
                     "The edges of the true bins: E0,E1,.., LOW:HIGH:BINS, or LOW:HIGH:BINS:log")
          ->type_name("EDGES");
  app.add_option("--measured-edges", options.measured_edges,
                 "The edges of the observed cells (default: those of the true bins)")
      ->type_name("EDGES");
  CLI::Option* events = add_events(app, options, edges);
  CLI::Option* response =
      app.add_option("--response", options.response,
                     "In place of events, counts: a row per observed cell, a column per true bin")
          ->type_name("R.csv")
          ->excludes(events);
  response->needs(app.add_option("--observed", options.observed, "A row of counts per sample")
                      ->type_name("Q.csv")
                      ->needs(response));
  app.add_option("--efficiencies", options.efficiencies, "Each true bin's chance to be observed")
      ->type_name("LIST|FILE")
      ->needs(response);
  CLI::Option* background = app.add_option("--background", options.background,
                                           "The counts to expect in each cell from other causes")
                                ->type_name("LIST|FILE");
  app.add_option("--background-error", options.background_error,
                 "The relative error of the background's size, such as 0.1")
      ->needs(background);
  app.add_option(
         "--variation", options.variations,
         "Other events or another response, one standard deviation away; it can be repeated")
      ->type_name("NAME=FILE")
      ->allow_extra_args(false);
  app.add_option(
      "--method", options.method,
      "One of smooth, ibu, run, o-acc or acc (default: smooth, but ibu with --prior or --param)");
  add_params(app, options.params, "A parameter of the method; tau and max_iter can be auto");
  app.add_option("--prior", options.prior, "The shares from which ibu starts")
      ->type_name("LIST|FILE");
  add_outputs(app, options, edges);
  add_flags(app, reading_options(options.reading));
  add_threads(app, options.threads);
}

}  // namespace ordq::cli
