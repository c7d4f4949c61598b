#include <fmt/format.h>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "report/tables.hpp"
#include "store/result_file.hpp"

namespace ordq::cli {

int table(const TableOptions& options) {
  if (options.standalone && options.format != "latex") {
    throw InputError("`--standalone` is for LaTeX only", {}, "add `--format latex`");
  }
  RowKind kind = RowKind::kMethods;
  if (options.trials) kind = RowKind::kTrials;
  if (options.settings) kind = RowKind::kSettings;
  if (options.by_classifier) kind = RowKind::kClassifiers;
  if (options.by_dataset && options.format != "csv")
    kind = RowKind::kDatasets;  // CSV is long either way.
  const std::vector<Result> results = read_results(options.files);
  const std::map<std::string, decltype(&text_tables)> formats{
      {"text", text_tables},
      {"markdown", markdown_tables},
      {"latex", options.standalone ? latex_document : latex_tables},
      {"csv", csv_tables}};
  fmt::print("{}",
             formats.at(options.format)(compare_all(
                 results, {.measures = options.measures, .protocols = options.protocols}, kind)));
  return kDone;
}

}  // namespace ordq::cli
