#include "experiment/study.hpp"

#include <unordered_map>

#include "core/version.hpp"
#include "experiment/study_checks.hpp"

namespace ordq {
namespace {

SampleSet make_samples(const Study& study, Items rows, int count, const Key& seed,
                       const Key& split) {
  const SampleSpec& spec = study.job.samples;
  std::vector<Items> members = items_by_label(pick(study.outline.labels, rows), study.classes());
  return {.rows = std::move(rows),
          .members = std::move(members),
          .series = {.classes = study.classes(),
                     .size = spec.size,
                     .min_per_class = spec.min_per_class,
                     .seed = seed},
          .count = count,
          .key = split.with(seed, spec.size, spec.min_per_class)};
}

void list_fits(const Grid& grid, const Key& split, Repeat& repeat) {
  std::unordered_map<Key, int> positions;
  for (const ModelSpec& model : grid.models) {
    Items& needed = repeat.fits_of_model.emplace_back();
    for (const FitSpec& fit : fits_of(model, *repeat.training)) {
      const auto [entry, is_new] =
          positions.try_emplace(split.with(fit.key()), count_of(repeat.fits));
      if (is_new) repeat.fits.push_back({.spec = fit, .key = entry->first});
      needed.push_back(entry->second);
    }
  }
}

Repeat make_repeat(const Study& study, int number) {
  const Job& job = study.job;
  const Key seed = job.seed_key().with("repeat", number);
  // The version is part of every key, so that no release reuses another's arithmetic.
  const Key split = seed.with(version(), study.outline.hash, study.outline.ordered, job.data.train,
                              job.data.standardize);
  const Strata strata{
      .classes = study.classes(), .labels = study.outline.labels, .groups = study.outline.groups};
  Pools pools = split_pools(strata, job.data.train, seed.with("pools"));
  check_pools(study, pools);
  Repeat repeat{.training_rows = pools.train,
                .training = std::make_unique<TrainingPool>(strata.subset(pools.train), seed),
                .validation = make_samples(study, std::move(pools.validation),
                                           job.samples.validation, seed.with("validation"), split),
                .test = make_samples(study, std::move(pools.test), job.samples.test,
                                     seed.with("test"), split)};
  list_fits(study.grid, split, repeat);
  return repeat;
}

}  // namespace

Key Study::fingerprint() const {
  Key key;
  for (const Trial& trial : grid.trials) key = key.with(trial.key);
  for (const Repeat& repeat : repeats) {
    for (const Fit& fit : repeat.fits) key = key.with(fit.key);
  }
  return key;
}

void Study::measure(Shares truth, Shares estimate, std::span<double> errors) const {
  const double epsilon = smoothing_epsilon(job.samples.size);
  for (std::size_t i = 0; i < measures.size(); ++i)
    errors[i] = measures[i].error(truth, estimate, epsilon);
}

Study make_study(Job job, Outline outline) {
  std::vector<Measure> measures = measures_for(outline.ordered);
  if (job.selection.empty()) job.selection.push_back(measures.front());
  if (job.data.train == 0) job.data.train = count_of(outline.labels) / 2;
  Grid grid = expand_grid(job);
  Study study{.job = std::move(job),
              .outline = std::move(outline),
              .grid = std::move(grid),
              .measures = std::move(measures)};
  check_job_against_data(study);
  for (int number = 0; number < study.job.repeats; ++number) {
    study.repeats.push_back(make_repeat(study, number));
  }
  return study;
}

}  // namespace ordq
