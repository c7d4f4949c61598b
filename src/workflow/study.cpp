#include "workflow/study.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "core/archive.hpp"
#include "core/version.hpp"
#include "features/encoder.hpp"
#include "workflow/study_checks.hpp"
#include "workflow/suitability.hpp"

namespace ordq {
namespace {

void fill_defaults(Study& study) {
  constexpr int kSize = 1000;

  Job& job = study.job;
  const bool in_files = job.samples.in_files();
  if (job.selection.empty()) job.selection.push_back(study.measures.front());
  if (job.data.train == 0 && !in_files && study.info.pools.empty())
    job.data.train = count_of(study.info.labels) / 2;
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
    return {stage, given, study.classes(), study.info.numbers_per_item(), split};
  return {study.job.samples,
          stage,
          given,
          items_by_label(pick(study.info.labels, pool), study.classes()),
          seed.with(name_of(stage)),
          split};
}

void list_fits(const Grid& grid, Repeat& repeat) {
  std::unordered_map<Key, int> positions;
  for (const ModelSpec& model : grid.models) {
    Items& needed = repeat.fits_of_model.emplace_back();
    for (const FitSpec& fit : fits_of(model, *repeat.training)) {
      const auto [entry, is_new] = positions.try_emplace(fit.key(), count_of(repeat.fits));
      if (is_new) repeat.fits.push_back(fit);
      needed.push_back(entry->second);
    }
  }
}

/// An unordered data set among others is judged by the measures and protocols that suit it.
void leave_out_ordinal_choices(Job& job, Notices& notices) {
  std::vector<Protocol>& protocols = job.samples.protocols;
  const std::size_t dropped =
      std::erase_if(job.selection, [](const Measure& measure) { return measure.ordinal; }) +
      std::erase_if(protocols, [](const Protocol& protocol) { return protocol.ordinal(); });
  if (dropped == 0) return;
  if (protocols.empty()) protocols.push_back(all_protocols().front());
  if (job.selection.empty()) job.selection.push_back(measures_for(false).front());
  notices.push_back(
      fmt::format("note: the classes of {} have no order, so there {} chooses under {}",
                  ticked(job.name), listed(names_of(job.selection)), listed(names_of(protocols))));
}

void note_unsuitable_rows(const Job& job, const Grid& grid, Notices& notices) {
  std::map<std::string, Names> rows_by_cause;
  for (const Row& row : grid.rows) {
    if (row.unsuitable) rows_by_cause[*row.unsuitable].push_back(row.name);
  }
  for (const auto& [cause, rows] : rows_by_cause) {
    notices.push_back(fmt::format("note: on {}, trials of {} are left out: {}", ticked(job.name),
                                  listed(rows), cause));
  }
}

Key seed_of_repeat(const Job& job, int repeat) { return job.seed_key().with("repeat", repeat); }

Repeat make_repeat(const Study& study, int number) {
  const Job& job = study.job;
  const Key seed = seed_of_repeat(job, number);
  // The version stands for the code that all parts share, which has no revision of its own.
  const Key split = seed.with(version(), study.info.hash, study.info.ordered, job.data.train,
                              encoding_key(study.info, job.data));
  const Pools pools = pools_of(job, study.info, number);
  if (!job.samples.in_files()) check_pools(study, pools);
  Repeat repeat{
      .key = split,
      .pools = pools,
      .training = training_pool(job, study.info, number, pools.train),
      .validation = make_samples(study, Stage::kValidation, pools.validation, seed, split),
      .test = make_samples(study, Stage::kTest, pools.test, seed, split)};
  list_fits(study.grid, repeat);
  return repeat;
}

}  // namespace

Pools pools_of(const Job& job, const DatasetInfo& info, int repeat) {
  if (job.samples.in_files()) return {.train = all_items(count_of(info.labels))};
  if (info.pools.empty())
    return split_pools(info.strata(), job.data.train, seed_of_repeat(job, repeat).with("pools"));
  const std::vector<Items> given = items_by_label(info.pools, 3);
  return {.train = given[0], .validation = given[1], .test = given[2]};
}

std::shared_ptr<const TrainingPool> training_pool(const Job& job, const DatasetInfo& info,
                                                  int repeat, const Items& rows) {
  return std::make_shared<TrainingPool>(info.strata().subset(rows), seed_of_repeat(job, repeat),
                                        pick(info.held_out, rows));
}

Study make_study(Job job, DatasetInfo info, ByStage<GivenSamples> given) {
  Notices notices;
  if (job.one_of_several && !info.ordered) leave_out_ordinal_choices(job, notices);
  DataTraits traits = traits_of(info);
  traits.relative_errors = find_named(job.selection, "rae") != nullptr;
  Grid grid = expand_grid(job, traits);
  note_unsuitable_rows(job, grid, notices);
  std::vector<Measure> measures = measures_for(info.ordered);
  Study study{.job = std::move(job),
              .info = std::move(info),
              .given = std::move(given),
              .grid = std::move(grid),
              .measures = std::move(measures),
              .notices = std::move(notices)};
  fill_defaults(study);
  check_job_against_data(study);
  for (int number = 0; number < study.job.repeats; ++number) {
    study.repeats.push_back(make_repeat(study, number));
  }
  return study;
}

Bytes pack_studies(const Studies& studies) {
  return to_bytes(studies.name, studies.has_several(),
                  column_of<std::vector<Bytes>>(studies.all, [](const auto& study) {
                    return to_bytes(to_toml(study->job), study->info, study->given);
                  }));
}

Studies unpack_studies(const Bytes& bytes, const std::string& origin) {
  Studies studies;
  bool several = false;
  std::vector<Bytes> parts;
  from_bytes(bytes, studies.name, several, parts);
  for (const Bytes& part : parts) {
    std::string text;
    DatasetInfo info;
    ByStage<GivenSamples> given;
    from_bytes(part, text, info, given);
    Job job = parse_job(text, origin);
    job.one_of_several = several;
    studies.all.push_back(
        std::make_shared<Study>(make_study(std::move(job), std::move(info), std::move(given))));
  }
  return studies;
}

}  // namespace ordq
