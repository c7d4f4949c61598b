#include <fmt/format.h>

#include "cli/flags.hpp"
#include "core/error.hpp"
#include "report/tables.hpp"

namespace ordq::cli {
namespace {

struct TableOptions {
  Names files{};
  Names measures{};
  std::string format = "text";
  bool standalone = false;
  Names protocols{};
  bool trials = false;
  bool settings = false;
  bool by_classifier = false;
  bool by_dataset = false;
  int digits = 0;
  std::optional<bool> deviation{};
  std::string label{};
  Names renamings{};
};

OptionTable table_options(TableOptions& options) {
  return {positional("OUT.h5", &options.files, "Result files of `ordq run`; each adds its columns"),
          {.name = "measure",
           .field = &options.measures,
           .help = "Measures to show side by side, such as rae,ae",
           .default_text = "those that chose winners"},
          {.name = "format",
           .field = &options.format,
           .help = "The form of the tables",
           .default_text = options.format,
           .choices = {"text", "markdown", "latex", "csv"}},
          {.name = "standalone",
           .field = &options.standalone,
           .help = "With LaTeX, print a whole document"},
          {.name = "protocol", .field = &options.protocols, .help = "Only these protocols"},
          {.name = "trials",
           .field = &options.trials,
           .help = "Show the validation errors of every setting"},
          {.name = "settings",
           .field = &options.settings,
           .help = "Show each winner's setting, the best method first",
           .excludes = {"trials"}},
          {.name = "by_classifier",
           .field = &options.by_classifier,
           .help = "Show classifiers against methods, with the change from lr",
           .excludes = {"trials", "settings"}},
          {.name = "by_dataset",
           .field = &options.by_dataset,
           .help = "Show a row for each data set, and a column for each method",
           .excludes = {"trials", "settings", "by_classifier"}},
          {.name = "digits",
           .field = &options.digits,
           .help = "Decimal places of the means",
           .default_text = "4, or more for tiny ones",
           .range = {.low = 1, .high = 15}},
          {.name = "deviation",
           .field = &options.deviation,
           .help = "Show or hide all that follows a mean, such as the ±",
           .flag = "--deviation,!--no-deviation"},
          {.name = "label",
           .field = &options.label,
           .help = "With LaTeX, the key of `\\label`; further tables add -2 and so on",
           .placeholder = "KEY"},
          {.name = "rename",
           .field = &options.renamings,
           .help = "Print a method or a data set under another name",
           .placeholder = "OLD=NEW",
           .is_repeated = true}};
}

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
      (options.digits > 0 || options.deviation.has_value() || !options.renamings.empty()))
    throw InputError("CSV has all figures in full, and names as the job spells them", {},
                     "remove `--digits`, `--rename` and the flags for the deviation");
  TableStyle style{.label = options.label};
  if (options.digits > 0) style.digits = options.digits;
  style.deviation = options.deviation;
  return style;
}

void apply_renaming(const std::string& pair, std::vector<Comparison>& tables) {
  const std::size_t sign = pair.rfind('=');
  if (sign == std::string::npos || !is_text(pair))
    throw InputError("`--rename` needs OLD=NEW", {}, "for example `--rename sld=EMQ`");
  rename(tables, pair.substr(0, sign), one_line(pair.substr(sign + 1)));
}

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

}  // namespace

Command table_command() {
  return command("table", "Print significance-tested tables", table_options, table);
}

}  // namespace ordq::cli
