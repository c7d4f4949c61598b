#include "workflow/sample_supply.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ordq {
namespace {

struct Shortage {
  Stage stage;
  int sample;
  int label;
  int wanted;
  int available;
};

std::optional<Shortage> shortage_in(SampleSeries series, Stage stage, int size) {
  if (series.origin == Origin::kGroups || std::ranges::min(series.pool_sizes) >= size)
    return std::nullopt;
  series.size = size;
  for (int sample = 0; sample < series.count; ++sample) {
    for (int label = 0; const int wanted : series.counts(sample)) {
      if (const int available = series.pool_sizes[label]; wanted > available)
        return Shortage{stage, sample, label, wanted, available};
      ++label;
    }
  }
  return std::nullopt;
}

/// The first, if the study's samples had this size.
std::optional<Shortage> shortage_at(const Study& study, int size) {
  for (const Repeat& repeat : study.repeats) {
    for (const Stage stage : kStages) {
      for (const SampleSeries& series : repeat.samples(stage).series()) {
        if (const auto shortage = shortage_in(series, stage, size)) return shortage;
      }
    }
  }
  return std::nullopt;
}

std::string fix_for_shortage(const Study& study) {
  const SampleSpec& samples = study.job.samples;
  int fitting = 0;
  for (int failing = samples.size; failing - fitting > 1;) {
    const int middle = (fitting + failing) / 2;
    (shortage_at(study, middle) ? failing : fitting) = middle;
  }
  std::string fix = "set `repeat_items = true` under [samples]";
  if (fitting < std::max(1, samples.rules.min_per_class) * study.classes()) return fix;
  return fmt::format("{}, or `size = {}`, the largest that the pools can fill", fix, fitting);
}

void warn_of_repeats(const Study& study, Notices& notices) {
  constexpr int kSamplesLookedAt = 200;
  constexpr double kManyUses = 5;
  for (const SampleSeries& series : study.repeats.front().test.series()) {
    if (series.origin == Origin::kGroups) continue;
    const int step = 1 + series.count / kSamplesLookedAt;
    Vector uses = Vector::Zero(study.classes());
    int samples = 0;
    for (int sample = 0; sample < series.count; sample += step, ++samples)
      uses += as_vector(series.counts(sample));
    int label = 0;
    const double most = uses.cwiseQuotient(as_vector(series.pool_sizes)).maxCoeff(&label) / samples;
    if (most < kManyUses) continue;
    notices.push_back(warning(fmt::format(
        "{}the test pool has {} of class {}, and an average sample uses each {:.0f} "
        "times; "
        "errors then describe those few items, and another split may rank the methods differently",
        study.job.one_of_several ? "in " + ticked(study.job.name) + ", " : "",
        counted(series.pool_sizes[label], "item"), ticked(study.info.classes[label]), most)));
    return;
  }
}

}  // namespace

void check_sample_supply(const Study& study, Notices& notices) {
  const SampleSpec& samples = study.job.samples;
  if (!samples.draws()) return;
  if (samples.repeat_items || samples.rules.replace) return warn_of_repeats(study, notices);
  const std::optional<Shortage> shortage = shortage_at(study, samples.size);
  if (!shortage) return;
  const auto [stage, sample, label, wanted, available] = *shortage;
  throw InputError(
      fmt::format("{} sample {} needs {} of class {}, but its pool has {}", name_of(stage), sample,
                  counted(wanted, "item"), ticked(study.info.classes[label]), available),
      study.job.places.of("samples.size"), fix_for_shortage(study));
}

}  // namespace ordq
