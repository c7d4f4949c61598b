#include "report/page/report.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cli/flags.hpp"
#include "cli/results.hpp"
#include "core/file.hpp"

namespace ordq::cli {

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

}  // namespace ordq::cli
