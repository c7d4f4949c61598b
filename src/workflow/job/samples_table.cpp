#include <fmt/format.h>

#include <algorithm>

#include "workflow/job/tables.hpp"

namespace ordq {
namespace {

StageSpec read_stage(JobSection& samples, Stage which) {
  const std::string stage = name_of(which);
  return {.count = samples.integer(
              described(integer_param(stage, 0, {.low = 1, .high = kMostSamples}),
                        fmt::format("The number of {} samples. Where files give the samples, only "
                                    "the first so many are used",
                                    stage),
                        fmt::format("`{}`, or all in the files", SampleSpec{}.drawn(which)))),
          .folder = samples.word(described(
              text_param(stage + "_folder"),
              fmt::format("A folder with a file for each {0} sample, in place of the {0} pool",
                          stage))),
          .prevalences = samples.word(described(
              text_param(stage + "_prevalences"),
              fmt::format("A file with the true prevalences of each {0} sample. Without "
                          "`{0}_folder`, the protocol `given` draws a sample for each of its rows",
                          stage)))};
}

/// Samples are all in files or all drawn, and validation cannot do without their true shares.
void check_sample_sources(JobSection& samples, const SampleSpec& spec) {
  const auto need = [&](bool wanted, const std::string& value, const std::string& key,
                        const std::string& by) {
    if (!wanted || !value.empty()) return;
    samples.reject(by, fmt::format("`{}` needs `{}`", by, key),
                   fmt::format("add `{}` under [samples]", key));
  };
  const auto& [validation, test] = spec.stages;
  need(spec.in_files(), validation.prevalences, "validation_prevalences", "validation_folder");
  need(!test.folder.empty(), validation.folder, "validation_folder", "test_folder");
  need(spec.in_files() && !test.prevalences.empty(), test.folder, "test_folder",
       "test_prevalences");
  if (spec.in_files()) return;
  const bool listed = spec.has(Origin::kListed);
  for (const Stage stage : kStages) {
    const std::string key = name_of(stage) + "_prevalences";
    if (listed && spec.stages[stage].prevalences.empty())
      samples.reject("protocols", fmt::format("protocol `given` needs `{}`", key),
                     "add it under [samples]");
    if (!listed && !spec.stages[stage].prevalences.empty())
      samples.reject(key, fmt::format("no protocol uses `{}`", key), "add `given` to `protocols`");
  }
}

DrawRules read_rules(JobSection& samples) {
  return {.min_per_class =
              samples.integer(integer_param("min_per_class", 0, {.low = 0, .high = kMostSampleSize},
                                            "The fewest items of each class in a sample of `app`")),
          .concentration = samples.real(
              real_param("concentration", 1, {.low = 1e-3, .high = 1e6},
                         "The parameter of the Dirichlet distribution from which `app` draws "
                         "prevalences. Above 1 they are more even, and below 1 more extreme")),
          .margin = samples.real(real_param(
              "margin", 0, {.low = 0, .high = 0.5, .open_high = true},
              "The least prevalence of the first and of the last class in a sample of `app`")),
          .replace = samples.flag(
              flag_param("replace", false, "Draws the items of each class with replacement"))};
}

void reject_idle_keys(JobSection& samples, const SampleSpec& spec) {
  for (const auto& [key, protocol] : {std::pair("concentration", "app"),
                                      {"margin", "app"},
                                      {"grid_points", "grid"},
                                      {"grid_repeats", "grid"},
                                      {"min_size", "natural"}}) {
    if (samples.has(key) &&
        (spec.in_files() || !spec.has(find_named(all_protocols(), protocol)->origin)))
      samples.reject(key, fmt::format("no protocol uses `{}`", key),
                     fmt::format("remove it, or draw samples by the protocol `{}`", protocol));
  }
}

}  // namespace

SampleSpec read_samples(JobSection samples) {
  const bool size_of_pool = samples.holds_word("size");
  if (size_of_pool) samples.word(choice_param("size", {"pool"}));
  SampleSpec spec{
      .size = size_of_pool ? 0
                           : samples.integer(described(
                                 integer_param("size", 0, {.low = 1, .high = kMostSampleSize}),
                                 "The number of items in a sample. `\"pool\"` makes it the size of "
                                 "the first test pool",
                                 "`1000`, or that of each file")),
      .size_of_pool = size_of_pool,
      .stages = {.validation = read_stage(samples, Stage::kValidation),
                 .test = read_stage(samples, Stage::kTest)},
      .protocols = samples.choices(described(text_param("protocols"),
                                             "A list of the protocols by which samples are drawn. "
                                             "Each protocol chooses its own winners",
                                             "`app`, or `given` with a file of prevalences"),
                                   all_protocols()),
      .repeat_items = samples.flag(
          flag_param("repeat_items", false,
                     "Lets a sample reuse the items of a class that runs out. Otherwise that is an "
                     "error, which names the largest `size` that fits. A warning says if an "
                     "average sample uses an item five times or more")),
      .rules = read_rules(samples),
      .grid_points = samples.integer(
          integer_param("grid_points", 21, {.low = 2, .high = kMostSamples},
                        "For `grid`, the number of values that a prevalence takes from 0 to 1")),
      .grid_repeats = samples.integer(
          integer_param("grid_repeats", 10, {.low = 1, .high = kMostSamples},
                        "For `grid`, the number of samples at each point. With `grid_points` it "
                        "sets the number of both validation and test samples")),
      .min_size = samples.integer(
          integer_param("min_size", 1, {.low = 1, .high = kMostSampleSize},
                        "For `natural`, the fewest rows that a group needs to be a sample"))};
  if (spec.protocols.empty()) {
    const bool given =
        !spec.stages.validation.prevalences.empty() || !spec.stages.test.prevalences.empty();
    spec.protocols.push_back(*find_named(all_protocols(), given ? "given" : "app"));
  }
  const Protocol& smoothest = *find_named(all_protocols(), "app-oq");
  const double share =
      samples.real(real_param("app_oq_share", smoothest.to, {.low = 0, .high = 1, .open_low = true},
                              "The share of the samples that `app-oq` keeps"));
  for (Protocol& protocol : spec.protocols) {
    if (protocol.name == smoothest.name) protocol.to = share;
  }
  check_sample_sources(samples, spec);
  reject_idle_keys(samples, spec);
  samples.reject_unknown_keys();
  return spec;
}

}  // namespace ordq
