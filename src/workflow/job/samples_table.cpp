#include <fmt/format.h>

#include <algorithm>

#include "workflow/job/tables.hpp"

namespace ordq {
namespace {

StageSpec read_stage(JobSection& samples, const std::string& stage) {
  return {.count = samples.integer(integer_param(stage, 0, {.low = 1, .high = kMostSamples})),
          .folder = samples.word(text_param(stage + "_folder")),
          .prevalences = samples.word(text_param(stage + "_prevalences"))};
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
  return {
      .min_per_class =
          samples.integer(integer_param("min_per_class", 0, {.low = 0, .high = kMostSampleSize})),
      .concentration = samples.real(real_param("concentration", 1, {.low = 1e-3, .high = 1e6})),
      .margin = samples.real(real_param("margin", 0, {.low = 0, .high = 0.5, .open_high = true})),
      .replace = samples.flag(flag_param("replace", false))};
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
      .size = size_of_pool
                  ? 0
                  : samples.integer(integer_param("size", 0, {.low = 1, .high = kMostSampleSize})),
      .size_of_pool = size_of_pool,
      .stages = {.validation = read_stage(samples, "validation"),
                 .test = read_stage(samples, "test")},
      .protocols = samples.choices("protocols", all_protocols()),
      .repeat_items = samples.flag(flag_param("repeat_items", false)),
      .rules = read_rules(samples),
      .grid_points =
          samples.integer(integer_param("grid_points", 21, {.low = 2, .high = kMostSamples})),
      .grid_repeats =
          samples.integer(integer_param("grid_repeats", 10, {.low = 1, .high = kMostSamples})),
      .min_size =
          samples.integer(integer_param("min_size", 1, {.low = 1, .high = kMostSampleSize}))};
  if (spec.protocols.empty()) {
    const bool given =
        !spec.stages.validation.prevalences.empty() || !spec.stages.test.prevalences.empty();
    spec.protocols.push_back(*find_named(all_protocols(), given ? "given" : "app"));
  }
  const Protocol& smoothest = *find_named(all_protocols(), "app-oq");
  const double share = samples.real(
      real_param("app_oq_share", smoothest.to, {.low = 0, .high = 1, .open_low = true}));
  for (Protocol& protocol : spec.protocols) {
    if (protocol.name == smoothest.name) protocol.to = share;
  }
  check_sample_sources(samples, spec);
  reject_idle_keys(samples, spec);
  samples.reject_unknown_keys();
  return spec;
}

}  // namespace ordq
