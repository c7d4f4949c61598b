#include "experiment/study.hpp"

#include <unordered_map>

#include "core/archive.hpp"
#include "core/version.hpp"
#include "experiment/study_checks.hpp"

namespace ordq {
namespace {

void fill_defaults(Study& study) {
  constexpr int kSize = 1000;

  Job& job = study.job;
  const bool in_files = job.samples.in_files();
  if (job.selection.empty()) job.selection.push_back(study.measures.front());
  if (job.data.train == 0 && !in_files && study.outline.pools.empty())
    job.data.train = count_of(study.outline.labels) / 2;
  if (job.samples.size == 0) job.samples.size = in_files ? study.given.validation.size : kSize;
  for (const Stage stage : kStages) {
    int& count = job.samples.stages[stage].count;
    if (in_files) count = count_of(study.given[stage].hashes);
    if (!in_files && study.given[stage].shares.rows() == 0) count = job.samples.drawn(stage);
  }
}

SampleSet make_samples(const Study& study, Stage stage, const Items& pool, const Key& seed,
                       const Key& split) {
  const GivenSamples& given = study.given[stage];
  if (study.job.samples.in_files())
    return {stage, given, study.classes(), study.outline.numbers_per_item(), split};
  return {study.job.samples,
          stage,
          given,
          items_by_label(pick(study.outline.labels, pool), study.classes()),
          seed.with(name_of(stage)),
          split};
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

Key seed_of_repeat(const Job& job, int repeat) { return job.seed_key().with("repeat", repeat); }

Repeat make_repeat(const Study& study, int number) {
  const Job& job = study.job;
  const Key seed = seed_of_repeat(job, number);
  // The version is part of every key, so that no release reuses another's arithmetic.
  const Key split = seed.with(version(), study.outline.hash, study.outline.ordered, job.data.train,
                              job.data.standardize, job.data.terms.min_df, job.data.terms.ngrams);
  const Pools pools = pools_of(job, study.outline, number);
  if (!job.samples.in_files()) check_pools(study, pools);
  Repeat repeat{
      .pools = pools,
      .training = training_pool(job, study.outline, number, pools.train),
      .validation = make_samples(study, Stage::kValidation, pools.validation, seed, split),
      .test = make_samples(study, Stage::kTest, pools.test, seed, split)};
  list_fits(study.grid, split, repeat);
  return repeat;
}

}  // namespace

Pools pools_of(const Job& job, const Outline& outline, int repeat) {
  if (job.samples.in_files()) return {.train = all_items(count_of(outline.labels))};
  if (outline.pools.empty())
    return split_pools(outline.strata(), job.data.train, seed_of_repeat(job, repeat).with("pools"));
  const std::vector<Items> given = items_by_label(outline.pools, 3);
  return {.train = given[0], .validation = given[1], .test = given[2]};
}

std::unique_ptr<TrainingPool> training_pool(const Job& job, const Outline& outline, int repeat,
                                            const Items& rows) {
  return std::make_unique<TrainingPool>(outline.strata().subset(rows), seed_of_repeat(job, repeat),
                                        pick(outline.held_out, rows));
}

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

Study make_study(Job job, Outline outline, ByStage<GivenSamples> given) {
  std::vector<Measure> measures = measures_for(outline.ordered);
  Grid grid = expand_grid(job, {.ordered = outline.ordered,
                                .sparse = outline.sparse_entries > 0,
                                .classes = count_of(outline.classes),
                                .relative_errors = find_named(job.selection, "rae") != nullptr});
  Study study{.job = std::move(job),
              .outline = std::move(outline),
              .given = std::move(given),
              .grid = std::move(grid),
              .measures = std::move(measures)};
  fill_defaults(study);
  check_job_against_data(study);
  for (int number = 0; number < study.job.repeats; ++number) {
    study.repeats.push_back(make_repeat(study, number));
  }
  return study;
}

Bytes pack_study(const Study& study) {
  return to_bytes(to_toml(study.job), study.outline, study.given);
}

Study unpack_study(const Bytes& bytes, const std::string& origin) {
  std::string job;
  Outline outline;
  ByStage<GivenSamples> given;
  from_bytes(bytes, job, outline, given);
  return make_study(parse_job(job, origin), std::move(outline), std::move(given));
}

}  // namespace ordq
