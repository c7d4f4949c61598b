#include <fmt/format.h>

#include <filesystem>

#include "cli/flags.hpp"
#include "cli/status_line.hpp"
#include "core/file.hpp"
#include "report/page/spectrum_figure.hpp"
#include "report/shares.hpp"
#include "report/spectra.hpp"
#include "unfold/edges.hpp"
#include "unfold/response_files.hpp"
#include "unfold/reweighting.hpp"

namespace ordq::cli {
namespace {

/// The name and the path of each.
std::vector<std::pair<std::string, std::string>> variation_files(const Names& given) {
  std::vector<std::pair<std::string, std::string>> files;
  for (const std::string& pair : given) {
    const std::size_t sign = pair.find('=');
    if (sign == std::string::npos)
      throw InputError(ticked(pair) + " is not NAME=FILE", {},
                       "write, for example, `--variation scale=scaled.csv`");
    files.emplace_back(pair.substr(0, sign), input_path(pair.substr(sign + 1)));
  }
  return files;
}

UnfoldingInputs inputs_from_events(const UnfoldOptions& options, Notices& notices) {
  const Vector edges = parse_edges(options.edges, "--edges");
  const Vector cell_edges = options.measured_edges.empty()
                                ? edges
                                : parse_edges(options.measured_edges, "--measured-edges");
  const auto simulation_in = [&](const std::string& path) {
    return read_simulation(
        {.path = path, .where = options.events_where, .reading = options.reading}, options.columns,
        edges, cell_edges, notices);
  };
  const EventFile data{
      .path = input_path(options.data), .where = options.data_where, .reading = options.reading};
  const auto variations = variation_files(options.variations);
  UnfoldingInputs inputs{.detector = simulation_in(input_path(options.events)),
                         .cell_edges = cell_edges};
  for (const auto& [name, path] : variations)
    inputs.variations.push_back({name, simulation_in(path)});
  inputs.observed = {
      .file = options.data,
      .row_names = {options.data},
      .values = read_measurements(data, options.columns, cell_edges, notices).transpose(),
      .lines = {0}};
  return inputs;
}

UnfoldingInputs inputs_from_response(const UnfoldOptions& options, Notices& notices) {
  const CsvOptions& csv = options.reading.csv;
  const auto [response, observed] =
      read_spectra(input_path(options.response), input_path(options.observed), csv, notices);
  require_usable(response);
  if (options.efficiencies.empty()) note_lost_efficiencies(response, notices);
  UnfoldingInputs inputs{.detector = detector_of(response.values),
                         .bins = response.column_names,
                         .observed = observed};
  inputs.observed.column_names = response.row_names;
  for (const auto& [name, path] : variation_files(options.variations))
    inputs.variations.push_back({name, detector_of(read_varied_response(path, response, csv))});
  if (options.measured_edges.empty()) return inputs;
  inputs.cell_edges = parse_edges(options.measured_edges, "--measured-edges");
  if (const Index cells = response.values.rows(); inputs.cell_edges.size() != cells + 1)
    throw InputError("the edges do not make " + counted(cells, "cell"),
                     {.file = "--measured-edges"}, "give one edge more than the response has rows");
  return inputs;
}

UnfoldingInputs read_inputs(const UnfoldOptions& options, Notices& notices) {
  const bool has_events = !options.events.empty();
  UnfoldingInputs inputs =
      (has_events ? inputs_from_events : inputs_from_response)(options, notices);
  const auto list = [&](const std::string& flag, const std::string& given, const Names& names,
                        Index size) {
    return given.empty() ? Vector()
                         : read_vector(flag, given, names, size, options.reading.csv, notices);
  };
  const Index bins = inputs.detector.reported_bins();
  apply_settings(
      {.edges =
           has_events || options.edges.empty() ? Vector() : parse_edges(options.edges, "--edges"),
       .efficiencies = list("--efficiencies", options.efficiencies, inputs.bins, bins),
       .background = list("--background", options.background, inputs.observed.column_names,
                          inputs.observed.values.cols()),
       .background_error = options.background_error,
       .prior = list("--prior", options.prior, inputs.bins, bins)},
      inputs);
  return inputs;
}

void refuse_to_overwrite_inputs(const UnfoldOptions& options) {
  Names inputs{options.events,       options.data,       options.response, options.observed,
               options.efficiencies, options.background, options.prior};
  for (const auto& [name, path] : variation_files(options.variations)) inputs.push_back(path);
  for (const std::string& input : inputs) {
    if (std::error_code ignored; std::filesystem::equivalent(input, options.covariance, ignored))
      throw InputError("the covariance would replace an input", {.file = input},
                       "give `--covariance` another name");
  }
}

UnfoldingRequest request_of(const UnfoldOptions& options) {
  if (options.events.empty() && options.response.empty())
    throw InputError("there is nothing to unfold", {},
                     "give `--events` and `--data`, or `--response` and `--observed`");
  if (!options.plot.empty()) require_ending(options.plot, {".svg", ".pdf"});
  if (!options.covariance.empty()) require_ending(options.covariance, {".csv"});
  refuse_to_overwrite_inputs(options);
  const bool of_shares = options.unit == SpectrumUnit::kShares;
  if (!of_shares && options.format == "lequa")
    throw InputError("LeQua's format holds only shares", {}, "use `--format csv`");
  const bool plots = !options.plot.empty();
  return {.procedure = procedure_of({.method = options.method,
                                     .params = options.params,
                                     .has_prior = !options.prior.empty(),
                                     .has_simulation = !options.events.empty()}),
          .wishes = {.share_intervals = options.interval && of_shares,
                     .count_intervals = plots || (options.interval && !of_shares),
                     .covariance = plots || !options.covariance.empty()},
          .unit = options.unit,
          .toys = options.toys,
          .threads = thread_count(options.threads)};
}

}  // namespace

int unfold(const UnfoldOptions& options) {
  UnfoldingRequest request = request_of(options);
  Notices notices;
  UnfoldingInputs inputs = read_inputs(options, notices);
  if (!request.procedure.is_classical()) reweight_within_bins(inputs);
  StatusLine line;
  request.monitor = line.monitor();
  const std::vector<Spectrum> spectra = unfold_samples(inputs, request, notices);
  line.clear();
  if (!options.plot.empty() && spectra.size() > 1)
    notices.push_back(note("the plot shows the first sample"));
  notices = worded(notices, as_flag);
  print(notices);
  print(warnings_of(column_of<std::vector<SampleEstimate>>(spectra, &Spectrum::sample)));
  const SpectrumTable table{
      .spectra = spectra, .bins = inputs.bins, .edges = inputs.edges(), .unit = options.unit};
  write_spectra(options.format, table, notices, stdout);
  if (!options.covariance.empty()) replace_file(options.covariance, covariances_as_csv(table));
  if (!options.plot.empty()) figure::save(spectrum_figure(inputs, spectra.front()), options.plot);
  return kDone;
}

}  // namespace ordq::cli
