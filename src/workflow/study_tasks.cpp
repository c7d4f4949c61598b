#include "workflow/study_tasks.hpp"

#include "core/version.hpp"
#include "features/transformer.hpp"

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
  const Study& study = *inputs_.study;
  const Grid& grid = study.grid;
  SoleUsers of_trial(grid.trials.size());
  SoleUsers of_model(grid.models.size());
  SoleUsers of_fit(fitting_->fits.size());
  for (const Row& row : grid.rows) {
    for (const int trial : row.trials) {
      of_trial.add(trial, row.name);
      if (grid.trials[trial].model < 0) continue;
      of_model.add(grid.trials[trial].model, row.name);
      for (const int fit : fitting_->fits_of_model[grid.trials[trial].model])
        of_fit.add(fit, row.name);
    }
  }
  for (int trial = 0; trial < count_of(grid.trials); ++trial)
    method_of_trial_.push_back(of_trial.of(trial));

  const Training training{.key = fitting_->key,
                          .pool = fitting_->training,
                          .features = encoding_.training,
                          .numbers_per_item = study.info.numbers_per_item(),
                          .context = context_};
  std::vector<std::vector<TaskPtr>> fits;
  for (const FitSpec& fit : fitting_->fits) {
    fits.push_back(fit_tasks(training, fit, of_fit.of(count_of(fits))));
    for (const TaskPtr& single : fits.back()) single_fits_.push_back(single->key);
  }
  for (int model = 0; model < count_of(grid.models); ++model) {
    models_.emplace_back(training, grid.models[model],
                         column_of<decltype(fits)>(fitting_->fits_of_model[model],
                                                   [&](int fit) { return fits[fit]; }),
                         of_model.of(model));
  }
}

TaskPtr RepeatTasks::scores(int model, Stage stage, int block) {
  const SampleSet& samples = repeat_->samples(stage);
  TaskPtr& task = scores_[{model, stage, samples.in_files() ? block : 0}];
  if (task) return task;
  if (!samples.in_files()) {
    return task = models_[model].scores_of_pool(encoding_.pools[stage],
                                                count_of(pool_of(stage, repeat_->pools)));
  }
  const SampleBlock& part = samples.blocks()[block];
  const auto read = [spool = inputs_.spool, stage, part] {
    EncodedFiles encoded;
    for (int i = 0; i < part.count; ++i) encoded.files.push_back(spool->get(stage, part.first + i));
    return Artifact::of(std::move(encoded));
  };
  TaskPtr files = make_task(part.key, {.source = read, .retention = Retention::kNever});
  const int items = part.count * samples.sample_size();
  if (const std::string& encoder = inputs_.study->job.data.encoder; !encoder.empty()) {
    Key contents;
    for (int i = 0; i < part.count; ++i)
      contents = contents.with(inputs_.study->given[stage].hashes[part.first + i]);
    files = embedded_files(encoder, {.rows = files, .contents = contents, .items = items},
                           encoding_.encoder, context_);
  }
  return task = models_[model].scores_of_files(files, items);
}

std::vector<TaskPtr> RepeatTasks::evaluation(int trial, Stage stage) {
  const Trial& own = inputs_.study->grid.trials[trial];
  if (own.model < 0) return {};
  return evaluation_tasks(own,
                          {.samples = {inputs_.study, &repeat_->samples(stage)},
                           .stage = stage,
                           .measures = names_of(inputs_.study->measures),
                           .labelled = models_[own.model].labelled(),
                           .scores = [&](int block) { return scores(own.model, stage, block); },
                           .context = context_},
                          method_of_trial_[trial]);
}

const std::vector<const Operation*>& study_operations() {
  static const std::vector<const Operation*> all = [] {
    std::vector<const Operation*> operations = model_operations();
    std::ranges::copy(embedding_operations(), std::back_inserter(operations));
    std::ranges::copy(encoding_operations(), std::back_inserter(operations));
    std::ranges::copy(evaluation_operations(), std::back_inserter(operations));
    return operations;
  }();
  return all;
}

Key release_key() {
  Key key = Key().with(version());
  for (const Method& method : all_methods()) key = key.with(method.name, method.revision);
  for (const ClassifierKind& kind : all_classifiers())
    key = key.with(kind.name, ClassifierSpec{.kind = &kind}.revision());
  for (const TransformerKind& kind : all_transformers()) key = key.with(kind.name, kind.revision);
  return key;
}

}  // namespace ordq
