#include <fmt/format.h>

#include <algorithm>

#include "experiment/job/tables.hpp"

namespace ordq {
namespace {

constexpr double kMostGeneratedRows = 10'000'000;

Bins read_bins(JobSection section) {
  const Bins bins{
      .count = section.integer(integer_param("count", 10, {.low = 2, .high = kMostClasses})),
      .from = section.real(real_param("from", 0, {})),
      .to = section.real(real_param("to", 1, {})),
      .drop_outside = section.word(choice_param("outside", {"clip", "drop"})) == "drop"};
  if (!section.has("from") || !section.has("to") || bins.from >= bins.to) {
    section.reject("", "`bins` needs a `from` that is below its `to`",
                   "for example `bins = { count = 10, from = 0, to = 30 }`");
  }
  section.reject_unknown_keys();
  return bins;
}

ClassRule read_class_rule(JobSection& data) {
  ClassRule rule{.classes = data.names("classes")};
  if (JobSection bins = data.section("bins"); data.has("bins"))
    rule.bins = read_bins(std::move(bins));
  for (const Value& cut : data.values(real_param("cuts", 0, {})))
    rule.cuts.push_back(std::get<double>(cut));
  if (!std::ranges::is_sorted(rule.cuts))
    data.reject("cuts", "the cuts do not ascend", "sort them");
  if (std::max(rule.cuts.size() + 1, rule.classes.size()) > kMostClasses) {
    data.reject(rule.cuts.empty() ? "classes" : "cuts",
                fmt::format("there are more than {} classes", kMostClasses), "merge some");
  }
  if (const bool ordered = data.flag(flag_param("ordered", true)); data.has("ordered"))
    rule.ordered = ordered;
  data.allow_one_of({"bins", "cuts", "classes"});
  return rule;
}

std::optional<char> read_mark(JobSection& data, const std::string& key, std::string_view allowed) {
  const std::string mark = data.word(text_param(key));
  if (mark.empty()) return std::nullopt;
  if (mark.size() == 1 && allowed.find(mark.front()) != std::string_view::npos) return mark.front();
  Names choices;
  for (const char choice : allowed) choices.push_back(toml_value(std::string(1, choice)));
  data.reject(key, fmt::format("`{}` cannot be {}", key, ticked(mark)),
              "give " + listed(choices, "or"));
  return std::nullopt;
}

}  // namespace

DataSpec read_data(JobSection data) {
  const std::string generator = data.word(choice_param("generator", {"friedman"}));
  const std::string format = data.word(choice_param("format", names_of(all_formats())));
  DataSpec spec{.path = data.word(text_param("path")),
                .validation_path = data.word(text_param("validation_path")),
                .test_path = data.word(text_param("test_path")),
                .label_path = data.word(text_param("label_path")),
                .generator = data.has("generator") ? generator : "",
                .generated_rows = data.integer(
                    integer_param("rows", 40768, {.low = 1, .high = kMostGeneratedRows})),
                .format = data.has("format") ? format : "",
                .table = data.word(text_param("table")),
                .csv = {.header = data.flag(flag_param("header", true)),
                        .separator = read_mark(data, "separator", ",;\t|: "),
                        .decimal = read_mark(data, "decimal", ".,")},
                .label = data.single_name("label"),
                .classes = read_class_rule(data),
                .label_map = data.word(text_param("label_map")),
                .features = data.names("features"),
                .drop = data.names("drop"),
                .categorical = data.names("categorical"),
                .group = data.single_name("group"),
                .pool = data.single_name("pool"),
                .holdout = data.single_name("holdout"),
                .text = data.single_name("text"),
                .terms = {.min_df = data.integer(integer_param("min_df", TextOptions{}.min_df,
                                                               {.low = 1, .high = 1e9})),
                          .ngrams = data.integer(integer_param("ngrams", TextOptions{}.ngrams,
                                                               {.low = 1, .high = 2}))},
                .train = data.integer(integer_param("train", 0, {.low = 2, .high = 2e9})),
                .standardize = data.flag(flag_param("standardize", true))};
  const std::string_view kind = format_of(spec.path, spec.format).name;
  if (spec.label.empty() &&
      (!spec.label_path.empty() || kind == "svmlight" || kind == "labelled-text"))
    spec.label = "label";
  if (!spec.label_path.empty() && kind != "npy")
    data.reject("label_path", "`label_path` is for a NumPy matrix only",
                "name a column with `label`");

  if (spec.validation_path.empty() != spec.test_path.empty())
    data.reject("", "`validation_path` and `test_path` need each other",
                "give all three pools, or `path` alone");
  for (const char* key : {"train", "pool", "label_path", "generator"})
    data.allow_one_of({key, "test_path"});
  if (kind == "csv" && spec.csv.header && data.holds_number("label")) {
    data.reject("label", "`label` is a column number, but the file is said to have a header",
                "give the column's name in quotes, or set `header = false`");
  }
  data.allow_one_of({"path", "generator"});
  data.allow_one_of({"path", "rows"});
  data.allow_one_of({"features", "drop"});
  if (!spec.label_map.empty()) data.allow_one_of({"classes", "label_map"});
  data.reject_unknown_keys();
  return spec;
}

}  // namespace ordq
