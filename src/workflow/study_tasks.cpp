#include "workflow/study_tasks.hpp"

#include <set>

#include "workflow/plugin_tasks.hpp"

namespace ordq {
namespace {

/// For each of some things, the one row that needs it; empty where several do.
class SoleUsers {
 public:
  explicit SoleUsers(std::size_t things) : rows_(things) {}

  void add(int thing, const std::string& row) {
    rows_[thing] = rows_[thing].value_or(row) == row ? row : "";
  }
  [[nodiscard]] std::string of(int thing) const { return rows_[thing].value_or(""); }

 private:
  std::vector<std::optional<std::string>> rows_;
};

Labels known_classes(const Labels& trained, int classes) {
  if (count_of(trained) == classes) return {};
  Labels numbers(classes, -1);
  for (int number = 0; const int label : trained) numbers[label] = number++;
  return numbers;
}

}  // namespace

RepeatTasks::RepeatTasks(StudyInputs inputs, int repeat, Stage stage, int group)
    : inputs_(std::move(inputs)),
      repeat_(&inputs_.study->repeats[repeat]),
      fitting_(repeat_->fittings[stage].get()),
      context_{.group = group,
               .attribution = {.dataset = inputs_.study->job.name,
                               .data_hash = inputs_.study->info.hash.hex(),
                               .repeat = repeat}},
      encoding_(encoding_tasks(*inputs_.study, repeat_->pools, *fitting_, inputs_.data,
                               inputs_.texts, context_)) {
  const Grid& grid = inputs_.study->grid;
  SoleUsers of_trial(grid.trials.size());
  for (const Row& row : grid.rows) {
    for (const int trial : row.trials) of_trial.add(trial, row.name);
  }
  for (int trial = 0; trial < count_of(grid.trials); ++trial)
    method_of_trial_.push_back(of_trial.of(trial));
  add_models(*fitting_, encoding_.training);
  if (fitting_->resampled) add_models(*fitting_->resampled, encoding_.resampled);
  for (const bool use_groups : {false, true}) add_saved_fit(use_groups);
}

void RepeatTasks::add_models(const Fitting& fitting, const TaskPtr& features) {
  const Grid& grid = inputs_.study->grid;
  SoleUsers of_model(grid.models.size());
  SoleUsers of_fit(fitting.fits.size());
  for (int number = 0; const Trial& trial : grid.trials) {
    const std::string& row = method_of_trial_[number++];
    if (!fitting.fits_of_model.contains(trial.model)) continue;
    of_model.add(trial.model, row);
    for (const int fit : fitting.fits_of_model.at(trial.model)) of_fit.add(fit, row);
  }
  const Training training{.key = fitting.key,
                          .pool = fitting.pool,
                          .features = features,
                          .numbers_per_item = inputs_.study->info.numbers_per_item(),
                          .context = context_};
  std::vector<std::vector<TaskPtr>> fits;
  for (const FitSpec& fit : fitting.fits) {
    fits.push_back(fit_tasks(training, fit, of_fit.of(count_of(fits))));
    for (const TaskPtr& single : fits.back()) single_fits_.push_back(single->key);
  }
  for (const auto& [model, needed] : fitting.fits_of_model) {
    models_.try_emplace(model, training, grid.models[model].spec, pick(fits, needed),
                        of_model.of(model));
  }
}

void RepeatTasks::add_saved_fit(bool use_groups) {
  const Study& study = *inputs_.study;
  std::set<std::string> rows;
  for (int number = 0; number < count_of(study.grid.trials); ++number) {
    const Trial& trial = study.grid.trials[number];
    if (trial.runs_fit() && trial.recipe.params.flag("use_groups") == use_groups)
      rows.insert(method_of_trial_[number]);
  }
  if (rows.empty()) return;
  const TaskPtr fit = saved_fit_task(study, *fitting_, use_groups, encoding_.data,
                                     context_.serving(rows.size() == 1 ? *rows.begin() : "", ""));
  saved_fits_[use_groups] = fit;
  single_fits_.push_back(fit->key);
}

const std::vector<TaskPtr>& RepeatTasks::file_inputs(Stage stage, int block) {
  std::vector<TaskPtr>& tasks = file_inputs_[{stage, block}];
  if (!tasks.empty()) return tasks;
  const SampleSet& samples = repeat_->samples(stage);
  const SampleBlock& part = samples.blocks()[block];
  const auto source = [&](bool in_full) {
    return [files = inputs_.files, stage, part, in_full] {
      return Artifact::of(files->block(stage, part, in_full));
    };
  };
  FilesToEmbed files{.block = make_task(part.key.with(encoding_.encoder->key),
                                        {.source = source(false),
                                         .source_in_full = source(true),
                                         .retention = Retention::kStreamed}),
                     .reader = inputs_.files ? inputs_.files->reader() : source_task({}, {}),
                     .contents = {},
                     .items = part.count * samples.sample_size()};
  for (int i = 0; i < part.count; ++i)
    files.contents = files.contents.with(inputs_.study->given[stage].hashes[part.first + i]);
  return tasks = {files.block, files.reader, encoding_.encoder,
                  file_embeddings(inputs_.study->job.data.encoder, files, context_)};
}

TaskPtr RepeatTasks::scores(int model, Stage stage, int block) {
  const SampleSet& samples = repeat_->samples(stage);
  TaskPtr& task = scores_[{model, stage, samples.in_files() ? block : 0}];
  if (task) return task;
  if (!samples.in_files()) {
    return task = models_.at(model).scores_of_pool(encoding_.pools[stage],
                                                   count_of(pool_of(stage, repeat_->pools)));
  }
  return task = models_.at(model).scores_of_files(
             file_inputs(stage, block), samples.blocks()[block].count * samples.sample_size());
}

TaskPtr RepeatTasks::joined_scores(int model, Stage stage, std::string_view purpose) {
  const SampleSet& samples = repeat_->samples(stage);
  return joined_pools_task(column_of<std::vector<TaskPtr>>(
                               all_items(samples.in_files() ? count_of(samples.blocks()) : 1),
                               [&](int block) { return scores(model, stage, block); }),
                           purpose, context_);
}

void RepeatTasks::add_plugin_inputs(const Trial& trial, ScoredSamples& on) {
  if (on.samples->in_files() && joins_samples(trial.questions))
    on.scores = [series = joined_scores(trial.model, on.stage, "series")](int) { return series; };
  on.plugin_training = {plugin_names_task(inputs_.study, *fitting_,
                                          inputs_.study->grid.models[trial.model].spec,
                                          on.labelled->key.with(repeat_->names), context_.group)};
  if (!trial.learns_from_samples) return;
  const std::shared_ptr<const SampleSet> known(inputs_.study, &repeat_->validation);
  on.plugin_training.push_back(
      source_task(known->key().with("known"), Artifact::sharing(known), context_.group));
  on.plugin_training.push_back(joined_scores(trial.model, Stage::kValidation, "known"));
}

std::vector<TaskPtr> RepeatTasks::evaluation(int trial, Stage stage) {
  Trial own = inputs_.study->grid.trials[trial];
  own.key = repeat_->key_of(own);
  if (own.is_imported()) return {};
  ScoredSamples on{.samples = {inputs_.study, &repeat_->samples(stage, own)},
                   .stage = stage,
                   .measures = inputs_.study->measures,
                   .level = inputs_.study->job.level,
                   .labelled = nullptr,
                   .scores = [&](int block) { return scores(own.model, stage, block); },
                   .known_classes = known_classes(fitting_->classes, inputs_.study->classes()),
                   .context = context_};
  if (own.runs_fit()) {
    on.labelled = saved_fits_.at(own.recipe.params.flag("use_groups"));
    on.scores = [pool = saved_fit_scores(on.labelled, encoding_.data,
                                         pool_of(stage, repeat_->pools), context_)](int) {
      return pool;
    };
  } else {
    on.labelled = models_.at(own.model).labelled();
  }
  if (own.is_plugin()) add_plugin_inputs(own, on);
  return evaluation_tasks(own, on, method_of_trial_[trial]);
}

const std::vector<const Operation*>& study_operations() {
  static const std::vector<const Operation*> all = [] {
    std::vector<const Operation*> operations = model_operations();
    std::ranges::copy(saved_fit_operations(), std::back_inserter(operations));
    std::ranges::copy(encoding_operations(), std::back_inserter(operations));
    std::ranges::copy(evaluation_operations(), std::back_inserter(operations));
    return operations;
  }();
  return all;
}

}  // namespace ordq
