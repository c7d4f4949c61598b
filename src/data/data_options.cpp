#include "data/data_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#define ORDQ_FIELD(member) [](DataSpec& spec) -> DataField { return &spec.member; }
#define ORDQ_COLUMN(member) [](DataSpec& spec) -> DataField { return ColumnName{&spec.member}; }

namespace ordq {

const std::vector<DataOption>& data_options() {
  static const std::vector<DataOption> options{
      {.name = "path",
       .field = ORDQ_FIELD(path),
       .description =
           "A data file, a pattern that matches several, or a folder of files named `0.txt`, "
           "`1.txt` and so on. A relative path is looked up beside the job, then in `$ORDQ_DATA`"},
      {.name = "validation_path",
       .field = ORDQ_FIELD(validation_path),
       .description = "The validation pool as a file of its own. It needs `test_path`, and `path` "
                      "is then the training pool"},
      {.name = "test_path",
       .field = ORDQ_FIELD(test_path),
       .description = "The test pool as a file of its own. It needs `validation_path`"},
      {.name = "label_path",
       .field = ORDQ_FIELD(label_path),
       .description = "Beside a NumPy matrix, a second `.npy` file with its labels. Pools in three "
                      "files need the label within each"},
      {.name = "format",
       .field = ORDQ_FIELD(format),
       .flag = "--input-format",
       .help = "The format of the input (default: by its extension)",
       .choices = names_of(all_formats()),
       .description = "The format of the files",
       .default_text = "by the extension"},
      {.name = "table",
       .field = ORDQ_FIELD(table),
       .flag = "--table",
       .help = "The group or the matrix within an HDF5 file"},
      {.name = "sheet",
       .field = ORDQ_FIELD(csv.sheet),
       .flag = "--sheet",
       .help = "The sheet of a workbook (default: the one with the columns)",
       .description = "The sheet of a workbook",
       .default_text = "the one with the label"},
      {.name = "encoding",
       .field = ORDQ_FIELD(csv.encoding),
       .flag = "--encoding",
       .help = "The character set of a text file, such as windows-1252 (default: utf-8)",
       .description = "The character set of a text file, such as `windows-1252`",
       .default_text = "UTF-8"},
      {.name = "generator",
       .field = ORDQ_FIELD(generator),
       .choices = {"friedman"},
       .description = "In place of `path`, generates the inputs `X1` to `X10` and the target `Y` "
                      "of Friedman's (1991) formula"},
      {.name = "rows",
       .field = ORDQ_FIELD(generated_rows),
       .range = {.low = 1, .high = 10'000'000},
       .needs = "generator",
       .description = "The number of rows that `generator` makes"},
      {.name = "header",
       .field = ORDQ_FIELD(csv.header),
       .flag = "--no-header",
       .help = "Columns go by their number from 1",
       .description =
           "Whether the file has a header. Without one, columns go by their number from 1"},
      {.name = "separator",
       .field = ORDQ_FIELD(csv.separator),
       .flag = "--separator",
       .help = "The mark between fields, or tab (default: found out)",
       .choices = {",", ";", "\t", "|", ":", " "},
       .description = "The character between the fields, for a file that leaves doubt",
       .default_text = "detected"},
      {.name = "decimal",
       .field = ORDQ_FIELD(csv.decimal),
       .flag = "--decimal",
       .help = "A point or a comma (default: found out)",
       .choices = {".", ","},
       .description = "The decimal point or comma, for a file that leaves doubt",
       .default_text = "detected"},
      {.name = "label",
       .field = ORDQ_COLUMN(label),
       .flag = "--label",
       .help = "The column that gives the classes",
       .description = "The column that gives the classes. Without `bins`, `cuts` or `classes`, "
                      "each distinct value is a class"},
      {.name = "cuts",
       .field = ORDQ_FIELD(classes.cuts),
       .flag = "--cuts",
       .help = "Borders that make classes of a number",
       .description = "A list of ascending borders that divide a numeric label into classes. A "
                      "value on a border goes to the class above"},
      {.name = "classes",
       .field = ORDQ_FIELD(classes.classes),
       .flag = "--classes",
       .help = "The labels, in their order",
       .description = "A list of the labels, in their order"},
      {.name = "ordered",
       .field = ORDQ_FIELD(classes.ordered),
       .flag = "--unordered",
       .help = "Numbers or listed classes have no order",
       .description = "Whether the classes have an order. Without one, ordinal methods, "
                      "classifiers, measures and protocols are refused",
       .default_text = "`true`, but `false` for words that `classes` does not list"},
      {.name = "label_map",
       .field = ORDQ_FIELD(label_map),
       .description =
           "A file that names the classes, with a name, a space and a label on each line"},
      {.name = "features",
       .field = ORDQ_FIELD(features),
       .flag = "--features",
       .help = "The columns to use (default: all others)",
       .description = "A list of the columns to use as features",
       .default_text = "all other columns"},
      {.name = "drop",
       .field = ORDQ_FIELD(drop),
       .flag = "--drop",
       .help = "The columns to leave out",
       .description = "A list of the columns to leave out"},
      {.name = "categorical",
       .field = ORDQ_FIELD(categorical),
       .flag = "--categorical",
       .help = "Columns whose numbers are categories",
       .description = "A list of the columns whose numbers are categories"},
      {.name = "group",
       .field = ORDQ_COLUMN(group),
       .flag = "--group",
       .help = "A column of real samples, such as topics or days; each stays in one fold, and "
               "they calibrate the intervals",
       .description = "Rows with equal values in this column stay in one pool, one fold and one "
                      "side of a hold-out. Only an empty cell means no group. The column is a "
                      "feature only if `features` lists it"},
      {.name = "pool",
       .field = ORDQ_COLUMN(pool),
       .description = "A column of `train`, `validation` and `test`, in place of a random split",
       .default_text = "`ordq_pool`, if the file has it"},
      {.name = "holdout",
       .field = ORDQ_COLUMN(holdout),
       .description = "A column of 0 and 1. The training rows with a 1 are the hold-out set of "
                      "every method that has one, whatever its size is set to",
       .default_text = "`ordq_holdout`, if the file has it"},
      {.name = "text",
       .field = ORDQ_COLUMN(text),
       .flag = "--text",
       .help = "A column of text; the only feature, unless --features lists more",
       .description = "A column of text, which becomes TF-IDF features. It is the only feature, "
                      "unless `features` lists more"},
      {.name = "min_df",
       .field = ORDQ_FIELD(terms.min_df),
       .range = {.low = 1, .high = 1e9},
       .needs = "text",
       .description = "The fewest training texts in which a term must occur"},
      {.name = "ngrams",
       .field = ORDQ_FIELD(terms.ngrams),
       .range = {.low = 1, .high = 2},
       .needs = "text",
       .description = "1 takes single words as terms, and 2 also takes pairs of words"},
      {.name = "tokens",
       .field = ORDQ_FIELD(terms.tokens),
       .flag = "--tokens",
       .help = "How to find words: unicode suits any script, and emoji; plain takes runs of "
               "letters, as jobs do by default (default: unicode)",
       .choices = {kPlainWords, kAnyScript},
       .needs = "text",
       .description = "How texts are divided into words. `plain` takes runs of letters. `unicode`, "
                      "which `ordq fit` uses, finds words in any script, and emoji",
       .default_text = R"(`"plain"`)"},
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
       .needs = "encoder",
       .description =
           "Whether the TF-IDF features of the words stand beside the encoder's embedding"},
      {.name = "standardize",
       .field = ORDQ_FIELD(standardize),
       .flag = "--no-standardize",
       .help = "Leave numeric features as they are",
       .description = "Gives numeric features mean 0 and variance 1 over the training pool. This "
                      "changes what a classifier's `C` means"}};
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
