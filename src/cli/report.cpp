#include "report/page/report.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cli/flags.hpp"
#include "core/file.hpp"
#include "store/result_file.hpp"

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
    for (const auto& [name, svg] : page.figures())
      replace_file(fmt::format("{}/{}.svg", options.figures, name), svg);
  }
  replace_file(options.output, page.html());
  return kDone;
}

}  // namespace ordq::cli
