#include <fmt/format.h>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "report/tables.hpp"

namespace ordq::cli {

int table(const TableOptions& options) {
  if (options.standalone && options.format != "latex") {
    throw InputError("`--standalone` is for LaTeX only", {}, "add `--format latex`");
  }
  const std::vector<Result> results(options.files.begin(), options.files.end());
  const std::map<std::string, decltype(&text_tables)> formats{
      {"text", text_tables},
      {"markdown", markdown_tables},
      {"latex", options.standalone ? latex_document : latex_tables},
      {"csv", csv_tables}};
  fmt::print("{}",
             formats.at(options.format)(compare_all(results, options.measures, options.trials)));
  return kDone;
}

}  // namespace ordq::cli
