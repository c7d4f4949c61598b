#include "api/unfolding.hpp"
#include "cli/flags.hpp"
#include "cli/status_line.hpp"
#include "core/file.hpp"
#include "report/page/spectrum_figure.hpp"
#include "report/shares.hpp"
#include "report/spectra.hpp"

namespace ordq::cli {
namespace {

struct UnfoldArguments : api::UnfoldOptions {
  std::string format = "text";
  int threads = 0;
};

OptionTable unfold_arguments(UnfoldArguments& arguments) {
  Option format = output_format_option(arguments.format);
  format.choices.emplace_back("hepdata");
  return api::unfold_options(arguments) + OptionTable{format} + reading_options(arguments.reading) +
         OptionTable{threads_option(arguments.threads)};
}

int unfold(const UnfoldArguments& options) {
  if (options.unit() != SpectrumUnit::kShares && options.format == "lequa")
    throw InputError("LeQua's format holds only shares", {}, "use `--format csv`");
  StatusLine line;
  auto [inputs, spectra, notices] =
      api::unfold(options, {.keeps_covariance = options.format == "hepdata",
                            .threads = thread_count(options.threads),
                            .monitor = line.monitor()});
  line.clear();
  if (!options.plot.empty() && spectra.size() > 1)
    notices.push_back(note("the plot shows the first sample"));
  notices = worded(notices, as_flag);
  print(notices);
  print(warnings_of(column_of<std::vector<SampleEstimate>>(spectra, &Spectrum::sample)));
  const SpectrumTable table{
      .inputs = inputs, .spectra = spectra, .unit = options.unit(), .level = options.level};
  print(notes_beside(options.format, table));
  write_spectra(options.format, table, notices, stdout);
  if (!options.covariance.empty()) replace_file(options.covariance, covariances_as_csv(table));
  if (!options.plot.empty()) figure::save(spectrum_figure(table), options.plot);
  return kDone;
}

}  // namespace

Command unfold_command() {
  return command("unfold", "Unfold a spectrum, from events or from a response matrix",
                 unfold_arguments, unfold, as_flag);
}

}  // namespace ordq::cli
