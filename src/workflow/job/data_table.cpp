#include <fmt/format.h>

#include <cmath>

#include "data/data_options.hpp"
#include "data/prevalences.hpp"
#include "workflow/job/tables.hpp"

namespace ordq {
namespace {

Bins read_bins(JobSection section) {
  const Bins bins{
      .count = section.integer(
          integer_param("count", 10, {.low = 2, .high = kMostClasses},
                        "The number of bins of equal width into which a numeric label is divided. "
                        "Each bin includes its left edge, and the last includes both edges")),
      .from = section.real(
          described(real_param("from", 0, {}), "The left edge of the first bin", "required")),
      .to = section.real(
          described(real_param("to", 1, {}), "The right edge of the last bin", "required")),
      .drop_outside =
          section.word(choice_param(
              "outside", {"clip", "drop"},
              "Whether a row outside the bins joins the nearest bin or is dropped")) == "drop"};
  if (!section.has("from") || !section.has("to") || bins.from >= bins.to) {
    section.reject("", "`bins` needs a `from` that is below its `to`",
                   "for example `bins = { count = 10, from = 0, to = 30 }`");
  }
  section.reject_unknown_keys();
  return bins;
}

/// Reads one option into its field.
void read_option(JobSection& section, const Option& option) {
  const Param param = option.param();
  if (std::holds_alternative<Names*>(option.field)) {
    const Names names = section.names(param);
    option.set({names.begin(), names.end()});
  } else if (option.is_list()) {
    option.set(section.values(param));
  } else {
    const Value value = option.is_column ? section.single_name(param) : section.value(param);
    if (section.has(option.name) && param.accept(value)) option.set({value});
  }
}

double read_size(JobSection& data, const std::string& key, const char* help,
                 const char* default_text) {
  const double size = data.real(
      described(real_param(key, 0, {.low = 0, .high = 2e9, .open_low = true}), help, default_text));
  if (size < 1 || (size >= 2 && size == std::rint(size))) return size;
  data.reject(key, fmt::format("`{}` cannot be `{}`", key, size),
              "give a whole number of rows from 2 on, or a share below 1");
  return 0;
}

}  // namespace

TrainingSpec read_training(JobSection& data) {
  TrainingSpec spec{
      .size = read_size(data, "train",
                        "The number of rows in the training pool, or below 1 their share. The "
                        "other rows are halved into a validation and a test pool. All pools are "
                        "stratified; with `group`, as nearly as whole groups allow",
                        "half of the rows"),
      .subset = read_size(data, "train_subset",
                          "Uses only this many rows of the training pool, or below 1 this share of "
                          "it. The other pools and the samples stay the same",
                          "all rows"),
      .prevalences = data.reals(real_param(
          "train_prevalences", 1, {.low = 0, .high = 1, .open_low = true},
          "A list with a prevalence for each class. The training rows that are used have these "
          "prevalences, and are as many as the pool allows, or as `train_subset` says")),
      .label_noise = data.real(
          real_param("label_noise", 0, {.low = 0, .high = 1, .open_high = true},
                     "The probability that a label is replaced by one of the other classes before "
                     "fitting. The true prevalences of the samples have no noise")),
      .leaves_group_out =
          data.word(choice_param("split", {"random", "leave-one-group-out"},
                                 "With `leave-one-group-out` there is a repeat for each group, "
                                 "which is its test pool. `train` is then the share of the other "
                                 "rows that is used for training, 0.75 by default")) != "random"};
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
  const OptionTable options = data_options(spec);
  for (const Option& option : options) read_option(data, option);
  if (JobSection bins = data.section("bins"); data.has("bins"))
    spec.classes.bins = read_bins(std::move(bins));
  check_class_rule(spec.classes, data.places(), data.problems());
  for (const Option& option : options) {
    for (const std::string& other : option.excludes) data.allow_one_of({other, option.name});
  }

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
