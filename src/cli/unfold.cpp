
#include <filesystem>

#include "api/unfolding.hpp"
#include "cli/flags.hpp"
#include "cli/status_line.hpp"
#include "core/file.hpp"
#include "data/paths.hpp"
#include "report/page/spectrum_figure.hpp"
#include "report/shares.hpp"
#include "report/spectra.hpp"
#include "unfold/edges.hpp"
#include "unfold/response_files.hpp"

namespace ordq::cli {
namespace {

struct UnfoldArguments : api::UnfoldOptions {
  std::string format = "text";
  DataSpec reading{};
  int threads = 0;
};

OptionTable unfold_arguments(UnfoldArguments& arguments) {
  return api::unfold_options(arguments) + OptionTable{output_format_option(arguments.format)} +
         reading_options(arguments.reading) + OptionTable{threads_option(arguments.threads)};
}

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

void read_events(const UnfoldArguments& options, UnfoldingInputs& inputs, Notices& notices) {
  if (inputs.cell_edges.size() == 0) inputs.cell_edges = inputs.edges;
  const auto simulation_in = [&](const std::string& path) {
    return read_simulation(
        {.path = path, .where = options.events_where, .reading = options.reading}, options.columns,
        inputs.edges, inputs.cell_edges, notices);
  };
  const EventFile data{
      .path = input_path(options.data), .where = options.data_where, .reading = options.reading};
  inputs.detector = simulation_in(input_path(options.events));
  for (const auto& [name, path] : variation_files(options.variations))
    inputs.variations.push_back({name, simulation_in(path)});
  inputs.observed = {
      .file = options.data,
      .row_names = {options.data},
      .values = read_measurements(data, options.columns, inputs.cell_edges, notices).transpose(),
      .lines = {0}};
}

void read_matrices(const UnfoldArguments& options, UnfoldingInputs& inputs, Notices& notices) {
  const CsvOptions& csv = options.reading.csv;
  const CountMatrix response = read_response(input_path(options.response), csv, notices);
  inputs.detector = detector_of(response.values);
  inputs.row_title = response.corner;
  inputs.bins = response.column_names;
  for (const auto& [name, path] : variation_files(options.variations))
    inputs.variations.push_back(
        {name, detector_of(read_varied_response(path, response, csv, notices))});
  inputs.observed = read_counts(input_path(options.observed), response.row_names, csv);
  inputs.observed.column_names = response.row_names;
}

UnfoldingInputs read_inputs(const UnfoldArguments& options, Notices& notices) {
  UnfoldingInputs inputs;
  if (!options.edges.empty()) inputs.edges = parse_edges(options.edges, "--edges");
  if (!options.measured_edges.empty())
    inputs.cell_edges = parse_edges(options.measured_edges, "--measured-edges");
  (options.events.empty() ? read_matrices : read_events)(options, inputs, notices);
  const CsvOptions& csv = options.reading.csv;
  inputs.efficiencies = read_list("--efficiencies", options.efficiencies, inputs.bins, csv);
  inputs.prior = read_list("--prior", options.prior, inputs.bins, csv);
  inputs.background =
      read_list("--background", options.background, inputs.observed.column_names, csv);
  return inputs;
}

void refuse_to_overwrite_inputs(const UnfoldArguments& options) {
  Names inputs{options.events,       options.data,       options.response, options.observed,
               options.efficiencies, options.background, options.prior};
  for (const auto& [name, path] : variation_files(options.variations)) inputs.push_back(path);
  for (const std::string& input : inputs) {
    if (std::error_code ignored; std::filesystem::equivalent(input, options.covariance, ignored))
      throw InputError("the covariance would replace an input", {.file = input},
                       "give `--covariance` another name");
  }
}

void check_unfolding(const UnfoldArguments& options) {
  const Names for_events{options.events, options.columns.truth, options.columns.measured,
                         options.data, options.edges};
  if (options.response.empty() && position_in(for_events, ""))
    throw InputError("an input is missing", {},
                     "give `--events`, `--true`, `--measured`, `--data` and `--edges`, or else "
                     "`--response` and `--observed`");
  if (!options.covariance.empty()) require_ending(options.covariance, {".csv"});
  refuse_to_overwrite_inputs(options);
  if (options.unit() != SpectrumUnit::kShares && options.format == "lequa")
    throw InputError("LeQua's format holds only shares", {}, "use `--format csv`");
}

int unfold(const UnfoldArguments& options) {
  check_unfolding(options);
  StatusLine line;
  auto [inputs, spectra, notices] =
      api::unfold(options, {.read_inputs = std::bind_front(read_inputs, std::cref(options)),
                            .threads = thread_count(options.threads),
                            .monitor = line.monitor()});
  line.clear();
  if (!options.plot.empty() && spectra.size() > 1)
    notices.push_back(note("the plot shows the first sample"));
  notices = worded(notices, as_flag);
  print(notices);
  print(warnings_of(column_of<std::vector<SampleEstimate>>(spectra, &Spectrum::sample)));
  const SpectrumTable table{
      .spectra = spectra, .bins = inputs.bins, .edges = inputs.edges, .unit = options.unit()};
  write_spectra(options.format, table, notices, stdout);
  if (!options.covariance.empty()) replace_file(options.covariance, covariances_as_csv(table));
  if (!options.plot.empty()) figure::save(spectrum_figure(inputs, spectra.front()), options.plot);
  return kDone;
}

}  // namespace

Command unfold_command() {
  return command("unfold", "Unfold a spectrum, from events or from a response matrix",
                 unfold_arguments, unfold, as_flag);
}

}  // namespace ordq::cli
