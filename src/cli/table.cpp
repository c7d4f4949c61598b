#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/results.hpp"
#include "core/error.hpp"
#include "report/tables.hpp"

namespace ordq::cli {

namespace {

TableStyle style_of(const TableOptions& options) {
  if ((options.standalone || !options.label.empty()) && options.format != "latex")
    throw InputError(
        fmt::format("`{}` is for LaTeX only", options.standalone ? "--standalone" : "--label"), {},
        "add `--format latex`");
  if (!std::ranges::all_of(options.label, [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view(":._-").find(static_cast<char>(c)) != std::string_view::npos;
      }))
    throw InputError(ticked(options.label) + " cannot be a label", {},
                     "use letters, digits and `:._-`");
  if (options.format == "csv" &&
      (options.digits > 0 || options.deviation != 0 || !options.renamings.empty()))
    throw InputError("CSV has all figures in full, and names as the job spells them", {},
                     "remove `--digits`, `--rename` and the flags for the deviation");
  TableStyle style{.label = options.label};
  if (options.digits > 0) style.digits = options.digits;
  if (options.deviation != 0) style.deviation = options.deviation > 0;
  return style;
}

void apply_renaming(const std::string& pair, std::vector<Comparison>& tables) {
  const std::size_t sign = pair.rfind('=');
  if (sign == std::string::npos || !is_text(pair))
    throw InputError("`--rename` needs OLD=NEW", {}, "for example `--rename sld=EMQ`");
  rename(tables, pair.substr(0, sign), one_line(pair.substr(sign + 1)));
}

}  // namespace

int table(const TableOptions& options) {
  const TableStyle style = style_of(options);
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
  std::vector<Comparison> tables =
      compare_all(results, {.measures = options.measures, .protocols = options.protocols}, kind);
  for (Comparison& own : tables) own.style = style;
  for (const std::string& pair : options.renamings) apply_renaming(pair, tables);
  fmt::print("{}", formats.at(options.format)(tables));
  return kDone;
}

}  // namespace ordq::cli
