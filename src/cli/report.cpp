#include "report/page/report.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cli/flags.hpp"
#include "core/file.hpp"
#include "data/paths.hpp"

namespace ordq::cli {
namespace {

struct ReportOptions {
  Names files{};
  std::string output{};
  std::string measure{};
  std::string figures{};
};

OptionTable report_options(ReportOptions& options) {
  return {positional("OUT.h5", &options.files, "Result files of `ordq run`"),
          {.name = "output",
           .field = &options.output,
           .help = "The page to write",
           .flag = "-o,--output",
           .placeholder = "FILE.html",
           .is_required = true},
          {.name = "measure",
           .field = &options.measure,
           .help = "The measure of the tables and figures",
           .default_text = "each job's first"},
          {.name = "figures",
           .field = &options.figures,
           .help = "Also save each figure in this folder, as SVG and as PDF",
           .placeholder = "FOLDER"}};
}

int report(const ReportOptions& options) {
  require_ending(options.output, {".html", ".htm"});
  if (std::filesystem::exists(options.figures) && !std::filesystem::is_directory(options.figures))
    throw InputError("this is not a folder", {.file = options.figures},
                     "give `--figures` a folder");
  const std::vector<Result> results = read_results(options.files);
  const Page page = report_on(results, options.measure);
  if (!options.figures.empty()) {
    std::filesystem::create_directories(options.figures);
    for (const auto& [name, drawing] : page.figures()) {
      replace_file(fmt::format("{}/{}.svg", options.figures, name), to_svg(drawing));
      replace_file(fmt::format("{}/{}.pdf", options.figures, name), to_pdf(drawing));
    }
  }
  replace_file(options.output, page.html());
  return kDone;
}

}  // namespace

Command report_command() {
  return command("report", "Write one HTML page of tables and figures", report_options, report);
}

}  // namespace ordq::cli
