#include "workflow/study.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <unordered_map>

#include "core/archive.hpp"
#include "core/version.hpp"
#include "features/encoder.hpp"
#include "plugin/plugin.hpp"
#include "workflow/sample_supply.hpp"
#include "workflow/study_checks.hpp"
#include "workflow/suitability.hpp"

namespace ordq {
namespace {

void fill_training_defaults(Job& job, const DatasetInfo& info) {
  TrainingSpec& training = job.training;
  if (training.leaves_group_out) {
    check_groups_to_leave_out(job, info);
    job.repeats = count_of(info.group_names);
  } else if (training.size < 1 && !job.samples.in_files() && info.pools.empty()) {
    const int rows = count_of(info.labels);
    const int half = rows / 2;
    training.size = training.size > 0 ? std::rint(training.size * rows) : half;
  }
}

/// 0 if samples differ in size.
int usual_size(const Study& study) {
  constexpr int kSize = 1000;
  const SampleSpec& samples = study.job.samples;
  if (samples.size_of_pool) return count_of(pools_of(study.job, study.info, 0).test);
  if (!samples.in_files()) return samples.takes_size() ? kSize : 0;
  std::set<int> sizes;
  for (const Stage stage : kStages)
    sizes.insert(study.given[stage].sizes.begin(), study.given[stage].sizes.end());
  return sizes.size() == 1 ? *sizes.begin() : 0;
}

void fill_defaults(Study& study) {
  Job& job = study.job;
  const bool in_files = job.samples.in_files();
  if (job.selection.empty()) job.selection.push_back(study.measures.front());
  fill_training_defaults(job, study.info);
  if (job.samples.size == 0) job.samples.size = usual_size(study);
  for (const Stage stage : kStages) {
    int& count = job.samples.stages[stage].count;
    if (in_files) count = count_of(study.given[stage].hashes);
    if (job.samples.takes_size() && study.given[stage].shares.rows() == 0)
      count = job.samples.drawn(stage);
  }
}

std::shared_ptr<const Fitting> make_fitting(const Study& study, int repeat, const Items& rows,
                                            bool resampled = false) {
  const Job& job = study.job;
  Fitting fitting{training_rows(job, study.info, repeat, rows, resampled)};
  // The version stands for the code that all parts share, which has no revision of its own.
  fitting.key = seed_of_repeat(job, repeat)
                    .with(version(), study.info.hash, study.info.ordered, ItemsView(rows),
                          resampled, job.training.label_noise, encoding_key(study.info, job.data));
  std::unordered_map<Key, int> positions;
  for (int model = 0; model < count_of(study.grid.models); ++model) {
    if (study.grid.models[model].resampled != resampled) continue;
    Items& needed = fitting.fits_of_model[model];
    for (const FitSpec& fit : fits_of(study.grid.models[model].spec, *fitting.pool)) {
      const auto [entry, is_new] = positions.try_emplace(fit.key(), count_of(fitting.fits));
      if (is_new) fitting.fits.push_back(fit);
      needed.push_back(entry->second);
    }
  }
  if (!resampled && std::ranges::any_of(study.grid.models, &GridModel::resampled))
    fitting.resampled = make_fitting(study, repeat, rows, true);
  return std::make_shared<Fitting>(std::move(fitting));
}

void warn_of_unseen_classes(Study& study) {
  const Labels& seen = study.repeats.front().fittings.test->classes;
  Names unseen;
  for (int label = 0; label < study.classes(); ++label) {
    if (!std::ranges::binary_search(seen, label)) unseen.push_back(study.info.classes[label]);
  }
  if (unseen.empty()) return;
  study.notices.push_back(warning(
      fmt::format("the training pool of {} has no item of class {}, so every method estimates 0 "
                  "for it",
                  ticked(study.job.sweep.dataset), listed(unseen, "or"))));
}

/// An unordered data set among others is judged by the measures and protocols that suit it.
void leave_out_ordinal_choices(Job& job, Notices& notices) {
  std::vector<Protocol>& protocols = job.samples.protocols;
  const std::size_t dropped =
      std::erase_if(job.selection, [](const Measure& measure) { return measure.ordinal; }) +
      std::erase_if(protocols, [](const Protocol& protocol) { return protocol.ordinal(); });
  if (dropped == 0) return;
  if (protocols.empty()) protocols.push_back(all_protocols().front());
  if (job.selection.empty()) job.selection.push_back(recorded_measures(false).front());
  notices.push_back(note(
      fmt::format("the classes of {} have no order, so there {} chooses under {}", ticked(job.name),
                  listed(names_of(job.selection)), listed(names_of(protocols)))));
}

void leave_out_large_grid(Job& job, int classes, Notices& notices) {
  SampleSpec& samples = job.samples;
  if (samples.in_files() || samples.protocols.size() == 1 ||
      grid_size(classes, samples.grid_points) * samples.grid_repeats <= kMostSamples ||
      std::erase_if(samples.protocols,
                    [](const Protocol& protocol) { return protocol.origin == Origin::kGrid; }) == 0)
    return;
  notices.push_back(note(fmt::format("on {}, protocol `grid` is left out, as it has more than {}",
                                     ticked(job.name), counted(kMostSamples, "sample"))));
}

void note_unsuitable_rows(const Job& job, const Grid& grid, Notices& notices) {
  std::map<std::string, Names> rows_by_cause;
  for (const Row& row : grid.rows) {
    if (row.unsuitable) rows_by_cause[*row.unsuitable].push_back(row.name);
  }
  for (const auto& [cause, rows] : rows_by_cause) {
    notices.push_back(note(fmt::format("on {}, trials of {} are left out: {}", ticked(job.name),
                                       listed(rows), cause)));
  }
}

void require_samples_to_learn_from(const Study& study, const Repeat& repeat) {
  const auto row = std::ranges::find_if(study.grid.rows, &Row::learns_from_samples);
  if (row == study.grid.rows.end() || repeat.validation.count() > 1) return;
  throw InputError(
      fmt::format("row {} learns from the validation samples, and there are fewer than two",
                  ticked(row->name)),
      study.job.places.of("methods." + row->name),
      "give the job a validation pool, or raise `validation` under [samples]");
}

Repeat make_repeat(const Study& study, int number) {
  const Job& job = study.job;
  const Pools pools = pools_of(job, study.info, number);
  if (!job.samples.in_files()) check_pools(study, pools);
  const auto first = make_fitting(study, number, pools.train);
  const auto last =
      job.refit ? make_fitting(study, number, final_training_rows(job, pools)) : first;
  const auto samples = [&](Stage stage, Key split) -> SampleSet {
    split = split.with(ItemsView(pool_of(stage, pools)));
    if (job.samples.in_files())
      return {stage, study.given[stage], study.classes(), study.info.numbers_per_item(), split};
    return samples_from_pool(job, study.info, number, stage, pool_of(stage, pools),
                             study.given[stage], split);
  };
  Key measured = first->key.with(job.chosen_level());  // Validation saves errors.
  for (const Measure& measure : study.measures) measured = measured.with(measure.name);
  for (const MeasureTable& own : job.measures)
    measured = measured.with(unpack_plugin(own.measure.plugin).name());
  Key tested = last->key.with(job.chosen_level());  // The test saves estimates, and a calibration.
  if (job.level && job.samples.in_files())
    tested = tested.with("calibration", span_of(study.given.test.shares));
  Repeat repeat{.pools = pools,
                .fittings = {.validation = first, .test = last},
                .validation = samples(Stage::kValidation, measured),
                .test = samples(Stage::kTest, tested)};
  if (std::ranges::any_of(study.grid.trials,
                          [](const Trial& trial) { return joins_samples(trial.questions); }))
    repeat.undivided = {.validation = repeat.validation.undivided(),
                        .test = repeat.test.undivided()};
  check_shift_levels(study, repeat);
  for (const Names* names : {&study.info.classes, &study.info.group_names}) {
    for (const std::string& name : *names) repeat.names = repeat.names.with(name);
  }
  check_pooling(study, repeat);
  require_samples_to_learn_from(study, repeat);
  return repeat;
}

}  // namespace

int Study::sample_size() const {
  int largest = 0;
  for (const Repeat& repeat : repeats)
    largest = std::max({largest, repeat.validation.sample_size(), repeat.test.sample_size()});
  return largest;
}

Study make_study(Job job, DatasetInfo info, ByStage<GivenSamples> given,
                 const SampleLister& list_samples) {
  auto notices = column_of<Notices>(job.notes, [](const std::string& text) { return note(text); });
  if (job.one_of_several) leave_out_large_grid(job, count_of(info.classes), notices);
  if (job.one_of_several && !info.ordered) leave_out_ordinal_choices(job, notices);
  DataTraits traits = traits_of(info);
  traits.relative_errors =
      find_named(job.selection, "rae") != nullptr || find_named(job.selection, "nrae") != nullptr;
  Grid grid = expand_grid(job, traits, {info.classes, info.class_aliases});
  note_unsuitable_rows(job, grid, notices);
  std::vector<Measure> measures = recorded_measures(info.ordered, job.selection);
  for (const MeasureTable& own : job.measures) measures.push_back(own.measure);
  Study study{.job = std::move(job),
              .info = std::move(info),
              .given = std::move(given),
              .grid = std::move(grid),
              .measures = std::move(measures),
              .notices = std::move(notices)};
  fill_defaults(study);
  check_job_against_data(study);
  if (list_samples) list_samples(study);
  check_sample_counts(study);
  for (int number = 0; number < study.job.repeats; ++number) {
    study.repeats.push_back(make_repeat(study, number));
  }
  warn_of_unseen_classes(study);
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
