#include <fmt/format.h>

#include <cmath>

#include "data/data_options.hpp"
#include "data/prevalences.hpp"
#include "workflow/job/tables.hpp"

namespace ordq {
namespace {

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

/// Reads one option into its field.
struct OptionReader {
  JobSection& data;
  const DataOption& option;

  void operator()(std::string* word) const {
    *word = data.word({.name = option.name, .default_value = *word, .choices = option.choices});
  }
  void operator()(ColumnName column) const { *column = data.single_name(option.name); }
  void operator()(Names* names) const { *names = data.names(option.name); }
  void operator()(Reals* numbers) const {
    for (const Value& value : data.values(real_param(option.name, 0, option.range)))
      numbers->push_back(std::get<double>(value));
  }
  void operator()(int* number) const {
    *number = data.integer(integer_param(option.name, *number, option.range));
  }
  void operator()(bool* flag) const { *flag = data.flag(flag_param(option.name, *flag)); }
  void operator()(std::optional<bool>* flag) const {
    if (const bool given = data.flag(flag_param(option.name, true)); data.has(option.name))
      *flag = given;
  }
  void operator()(std::optional<char>* mark) const {
    const std::string given = data.word(text_param(option.name));
    if (given.empty()) return;
    if (position_in(option.choices, given)) {
      *mark = given.front();
      return;
    }
    data.reject(option.name, fmt::format("`{}` cannot be {}", option.name, ticked(given)),
                "give " + listed(column_of<Names>(option.choices, toml_value), "or"));
  }
};

double read_size(JobSection& data, const std::string& key) {
  const double size = data.real(real_param(key, 0, {.low = 0, .high = 2e9, .open_low = true}));
  if (size < 1 || (size >= 2 && size == std::rint(size))) return size;
  data.reject(key, fmt::format("`{}` cannot be `{}`", key, size),
              "give a whole number of rows from 2 on, or a share below 1");
  return 0;
}

}  // namespace

TrainingSpec read_training(JobSection& data) {
  TrainingSpec spec{
      .size = read_size(data, "train"),
      .subset = read_size(data, "train_subset"),
      .prevalences =
          data.reals(real_param("train_prevalences", 1, {.low = 0, .high = 1, .open_low = true})),
      .label_noise =
          data.real(real_param("label_noise", 0, {.low = 0, .high = 1, .open_high = true})),
      .leaves_group_out =
          data.word(choice_param("split", {"random", "leave-one-group-out"})) != "random"};
  if (const double sum = vector_of(spec.prevalences).sum();
      sum > 0 && std::abs(sum - 1) > kShareTolerance)
    data.reject("train_prevalences", fmt::format("the shares sum to {:.6g}, not to 1", sum),
                "give a share for each class, in their order");
  if (!spec.leaves_group_out) return spec;
  if (!data.has("group"))
    data.reject("split", "this `split` needs groups", "add `group = \"COLUMN\"`");
  if (spec.size >= 1)
    data.reject("train", "groups differ in size, so here `train` is a share",
                "give a number below 1");
  for (const char* key : {"pool", "test_path"}) data.allow_one_of({key, "split"});
  return spec;
}

DataSpec read_data(JobSection data) {
  DataSpec spec;
  for (const DataOption& option : data_options())
    std::visit(OptionReader{.data = data, .option = option}, option.field(spec));
  if (JobSection bins = data.section("bins"); data.has("bins"))
    spec.classes.bins = read_bins(std::move(bins));
  check_class_rule(spec.classes, data.places(), data.problems());
  for (const Names& keys : exclusive_data_keys()) data.allow_one_of(keys);

  const Format& format = format_of(spec.path, spec.format);
  const std::string_view kind = format.name;
  if (spec.label.empty()) spec.label = spec.label_path.empty() ? format.label : "label";
  if (!spec.label_path.empty() && kind != "npy")
    data.reject("label_path", "`label_path` is for a NumPy matrix only",
                "name a column with `label`");
  if (spec.validation_path.empty() != spec.test_path.empty())
    data.reject("", "`validation_path` and `test_path` need each other",
                "give all three pools, or `path` alone");
  if (kind == "csv" && spec.csv.header && data.holds_number("label")) {
    data.reject("label", "`label` is a column number, but the file is said to have a header",
                "give the column's name in quotes, or set `header = false`");
  }
  data.reject_unknown_keys();
  return spec;
}

}  // namespace ordq
