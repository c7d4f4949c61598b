#include "data/data_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#define ORDQ_FIELD(member) [](DataSpec& spec) -> DataField { return &spec.member; }
#define ORDQ_COLUMN(member) [](DataSpec& spec) -> DataField { return ColumnName{&spec.member}; }

namespace ordq {

const std::vector<DataOption>& data_options() {
  static const std::vector<DataOption> options{
      {.name = "path", .field = ORDQ_FIELD(path)},
      {.name = "validation_path", .field = ORDQ_FIELD(validation_path)},
      {.name = "test_path", .field = ORDQ_FIELD(test_path)},
      {.name = "label_path", .field = ORDQ_FIELD(label_path)},
      {.name = "format",
       .field = ORDQ_FIELD(format),
       .flag = "--input-format",
       .help = "The format of the input (default: by its extension)",
       .choices = names_of(all_formats())},
      {.name = "table",
       .field = ORDQ_FIELD(table),
       .flag = "--table",
       .help = "The group or the matrix within an HDF5 file"},
      {.name = "sheet",
       .field = ORDQ_FIELD(csv.sheet),
       .flag = "--sheet",
       .help = "The sheet of a workbook (default: the one with the columns)"},
      {.name = "encoding",
       .field = ORDQ_FIELD(csv.encoding),
       .flag = "--encoding",
       .help = "The character set of a text file, such as windows-1252 (default: utf-8)"},
      {.name = "generator", .field = ORDQ_FIELD(generator), .choices = {"friedman"}},
      {.name = "rows",
       .field = ORDQ_FIELD(generated_rows),
       .range = {.low = 1, .high = 10'000'000},
       .needs = "generator"},
      {.name = "header",
       .field = ORDQ_FIELD(csv.header),
       .flag = "--no-header",
       .help = "Columns go by their number from 1"},
      {.name = "separator",
       .field = ORDQ_FIELD(csv.separator),
       .flag = "--separator",
       .help = "The mark between fields, or tab (default: found out)",
       .choices = {",", ";", "\t", "|", ":", " "}},
      {.name = "decimal",
       .field = ORDQ_FIELD(csv.decimal),
       .flag = "--decimal",
       .help = "A point or a comma (default: found out)",
       .choices = {".", ","}},
      {.name = "label",
       .field = ORDQ_COLUMN(label),
       .flag = "--label",
       .help = "The column that gives the classes"},
      {.name = "cuts",
       .field = ORDQ_FIELD(classes.cuts),
       .flag = "--cuts",
       .help = "Borders that make classes of a number"},
      {.name = "classes",
       .field = ORDQ_FIELD(classes.classes),
       .flag = "--classes",
       .help = "The labels, in their order"},
      {.name = "ordered",
       .field = ORDQ_FIELD(classes.ordered),
       .flag = "--unordered",
       .help = "Numbers or listed classes have no order"},
      {.name = "label_map", .field = ORDQ_FIELD(label_map)},
      {.name = "features",
       .field = ORDQ_FIELD(features),
       .flag = "--features",
       .help = "The columns to use (default: all others)"},
      {.name = "drop",
       .field = ORDQ_FIELD(drop),
       .flag = "--drop",
       .help = "The columns to leave out"},
      {.name = "categorical",
       .field = ORDQ_FIELD(categorical),
       .flag = "--categorical",
       .help = "Columns whose numbers are categories"},
      {.name = "group",
       .field = ORDQ_COLUMN(group),
       .flag = "--group",
       .help = "A column of real samples, such as topics or days; each stays in one fold, and "
               "they calibrate the intervals"},
      {.name = "pool", .field = ORDQ_COLUMN(pool)},
      {.name = "holdout", .field = ORDQ_COLUMN(holdout)},
      {.name = "text",
       .field = ORDQ_COLUMN(text),
       .flag = "--text",
       .help = "A column of text; the only feature, unless --features lists more"},
      {.name = "min_df",
       .field = ORDQ_FIELD(terms.min_df),
       .range = {.low = 1, .high = 1e9},
       .needs = "text"},
      {.name = "ngrams",
       .field = ORDQ_FIELD(terms.ngrams),
       .range = {.low = 1, .high = 2},
       .needs = "text"},
      {.name = "tokens",
       .field = ORDQ_FIELD(terms.tokens),
       .flag = "--tokens",
       .help = "unicode finds words in any script, and emoji; plain takes runs of letters, as jobs "
               "do by default (default: unicode)",
       .choices = {kPlainWords, kAnyScript},
       .needs = "text"},
      {.name = "encoder",
       .field = ORDQ_FIELD(encoder),
       .flag = "--encoder",
       .help = "A pretrained model that embeds the text: a name on the Hugging Face hub, perhaps "
               "with @REVISION, or a folder",
       .needs = "text"},
      {.name = "tfidf",
       .field = ORDQ_FIELD(terms.tfidf),
       .flag = "--no-tfidf",
       .help = "Use the encoder's embedding without the TF-IDF of the words",
       .needs = "encoder"},
      {.name = "standardize",
       .field = ORDQ_FIELD(standardize),
       .flag = "--no-standardize",
       .help = "Leave numeric features as they are"}};
  return options;
}

bool is_given(const DataOption& option, DataSpec spec) {
  DataSpec defaults;
  const DataField usual = option.field(defaults);
  return std::visit([&]<class Field>(Field field) { return *field != *std::get<Field>(usual); },
                    option.field(spec));
}

std::optional<std::string> as_flag(const OptionRef& option) {
  const DataOption* known = find_named(data_options(), option.key);
  if (option.key == "bins" || (known != nullptr && known->flag.empty())) return std::nullopt;
  std::string text = known != nullptr ? known->flag : "--" + option.key;
  std::ranges::replace(text, '_', '-');
  for (char separator = ' '; const Value& value : option.values) {
    if (std::holds_alternative<bool>(value)) continue;
    const std::string word = to_text(value);
    const bool bare = word.size() > 1 && word.find(' ') == std::string::npos;
    text += std::exchange(separator, ',') + (bare ? word : to_literal({value}));
  }
  return fmt::format("`{}`", text);
}

const std::vector<Names>& exclusive_data_keys() {
  static const std::vector<Names> sets{{"bins", "cuts", "classes"},
                                       {"classes", "label_map"},
                                       {"features", "drop"},
                                       {"path", "generator"},
                                       {"path", "rows"},
                                       {"train", "test_path"},
                                       {"pool", "test_path"},
                                       {"label_path", "test_path"},
                                       {"generator", "test_path"}};
  return sets;
}

void check_class_rule(ClassRule& rule, const Places& places, Problems& problems) {
  for (std::string& name : rule.classes) name = std::string(trim(name));
  if (std::ranges::adjacent_find(rule.cuts, std::greater_equal()) != rule.cuts.end() ||
      !vector_of(rule.cuts).allFinite())
    problems.add("the cuts do not ascend", places.of("data.cuts"),
                 "give " + option("cuts") + " rising numbers");
  if (std::max(rule.cuts.size() + 1, rule.classes.size()) > kMostClasses)
    problems.add(fmt::format("there are more than {} classes", kMostClasses),
                 places.of(rule.cuts.empty() ? "data.classes" : "data.cuts"), "merge some");
  if (!std::ranges::all_of(rule.classes, is_text))
    problems.add("a class's name is not UTF-8 text", places.of("data.classes"),
                 "correct " + option("classes"));
}

}  // namespace ordq

#undef ORDQ_FIELD
#undef ORDQ_COLUMN
