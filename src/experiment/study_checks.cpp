#include "experiment/study_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ordq {
namespace {

constexpr int kPools = 3;
constexpr double kMostSamplesInAll = 1e7;
constexpr double kMostResultValues = 5e8;

void refuse_ordinal_parts(const Job& job, Problems& problems) {
  const auto refuse = [&](std::string_view kind, std::string_view name, const std::string& key) {
    problems.add(
        fmt::format("{} {} needs ordered classes, and these have no order", kind, ticked(name)),
        job.places.of(key),
        job.data.classes.ordered
            ? "remove it, or remove `ordered = false`"
            : "remove it, or list the classes in order under [data]: `classes = [...]`");
  };
  for (const MethodGrid& grid : job.methods) {
    if (grid.method->ordinal) refuse("method", grid.name, "methods." + grid.name);
  }
  for (const Measure& measure : job.selection) {
    if (measure.ordinal) refuse("measure", measure.name, "select.measure");
  }
  for (const Protocol& protocol : job.samples.protocols) {
    if (protocol.ordinal()) refuse("protocol", protocol.name, "samples.protocols");
  }
}

void check_samples(const Study& study, Problems& problems) {
  const Job& job = study.job;
  const SampleSpec& samples = job.samples;
  if (samples.min_per_class > samples.size / study.classes()) {
    problems.add(fmt::format("{} classes of at least {} do not fit into a sample of {}",
                             study.classes(), counted(samples.min_per_class, "item"), samples.size),
                 job.places.of("samples.min_per_class"), "lower `min_per_class` or raise `size`");
  }
  for (const Protocol& protocol : samples.protocols) {
    const int least = 100 / (protocol.to_percent - protocol.from_percent);
    if (std::min(samples.validation, samples.test) >= least) continue;
    const std::string key = samples.validation < least ? "validation" : "test";
    problems.add(fmt::format("protocol `{}` keeps one sample in {}, which leaves none",
                             protocol.name, least),
                 job.places.of("samples." + key),
                 fmt::format("set `{}` to at least {}", key, least));
  }
  if (1.0 * job.repeats * (samples.validation + samples.test) > kMostSamplesInAll) {
    problems.add("the repeats have more than 10 million samples in all", job.places.of("repeats"),
                 "lower `repeats`, `validation` or `test`");
  }
  const double winners = 1.0 * job.repeats * count_of(study.grid.rows) *
                         count_of(samples.protocols) * count_of(job.selection);
  if (winners * samples.test * (study.classes() + count_of(study.measures)) > kMostResultValues) {
    problems.add("the result would hold more than 500 million test estimates and errors",
                 job.places.of("samples.test"), "lower `test` or `repeats`, or split the job");
  }
}

void check_sizes(const Study& study, Problems& problems) {
  const Job& job = study.job;
  const std::vector<int> sizes = class_sizes(study.outline.labels, study.classes());
  Names rare;
  for (int label = 0; label < study.classes(); ++label) {
    if (sizes[label] < kPools) rare.push_back(study.outline.classes[label]);
  }
  const int rows = count_of(study.outline.labels);
  const int most = rows - (kPools - 1) * study.classes();
  if (!rare.empty()) {
    problems.add(
        fmt::format("class {} has fewer than {} items, one for each pool", listed(rare), kPools),
        job.places.of("data.label"), "merge rare classes with `cuts` or wider `bins`, or add rows");
  } else if (job.data.train < study.classes() || job.data.train > most) {
    problems.add(
        fmt::format("`train = {}` leaves a pool without some class: the data have {} in {}",
                    job.data.train, counted(rows, "row"), counted(study.classes(), "class")),
        job.places.of("data.train"),
        fmt::format("set `train` from {} to {}", study.classes(), most));
  }
}

}  // namespace

void check_job_against_data(const Study& study) {
  Problems problems;
  if (!study.outline.ordered) refuse_ordinal_parts(study.job, problems);
  check_samples(study, problems);
  check_sizes(study, problems);
  problems.throw_if_any();
}

void check_pools(const Study& study, const Pools& pools) {
  for (const auto& [name, rows] :
       {std::pair("training", &pools.train), std::pair("validation", &pools.validation),
        std::pair("test", &pools.test)}) {
    const std::vector<int> sizes = class_sizes(pick(study.outline.labels, *rows), study.classes());
    const auto empty = std::ranges::find(sizes, 0);
    if (empty == sizes.end()) continue;
    throw InputError(
        fmt::format("the {} pool gets no item of class {}, whose rows lie in too few groups", name,
                    ticked(study.outline.classes[empty - sizes.begin()])),
        study.job.places.of("data.group"), "merge the class with a neighbour, or use finer groups");
  }
}

void check_sample_supply(const Study& study) {
  if (study.job.samples.repeat_items) return;
  const auto check = [&](const SampleSet& samples, std::string_view stage) {
    if (std::ranges::all_of(samples.members, [&](const Items& members) {
          return count_of(members) >= samples.series.size;
        }))
      return;
    for (int sample = 0; sample < samples.count; ++sample) {
      const std::vector<int> counts = samples.series.counts(sample);
      for (int label = 0; label < study.classes(); ++label) {
        if (counts[label] <= count_of(samples.members[label])) continue;
        throw InputError(
            fmt::format("{} sample {} needs {} of class {}, but its pool has {}", stage, sample,
                        counted(counts[label], "item"), ticked(study.outline.classes[label]),
                        samples.members[label].size()),
            study.job.places.of("samples.size"),
            "set `repeat_items = true` under [samples], or lower `size` or `train`");
      }
    }
  };
  for (const Repeat& repeat : study.repeats) {
    check(repeat.validation, "validation");
    check(repeat.test, "test");
  }
}

}  // namespace ordq
