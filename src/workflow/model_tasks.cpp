#include "workflow/model_tasks.hpp"

#include "core/status.hpp"
#include "engine/backlog.hpp"
#include "workflow/archives.hpp"
#include "workflow/sample_reader.hpp"

namespace ordq {
namespace {

/// Inputs: the pool and its features.
Artifact fit_one(Inputs inputs, const Call& call) {
  return Artifact::of(run_single_fit(call.arguments.as<Portable<FitSpec>>().held, call.index,
                                     inputs[0].as<TrainingPool>(), inputs[1].as<Features>()));
}

/// Inputs: the pool; and if the model has a labelled set, its features and all single fits.
Artifact score_labelled(Inputs inputs, const Call& call) {
  const ModelSpec& model = call.arguments.as<Portable<ModelSpec>>().held;
  const auto& pool = inputs[0].as<TrainingPool>();
  if (!model.validation) return Artifact::of(Labelled{.training_shares = pool.strata().shares()});
  return Artifact::of(labelled_set(
      model, fit_states(fits_of(model, pool), pool.strata().classes, inputs.subspan(2)), pool,
      inputs[1].as<Features>()));
}

/// Inputs: the pool, its features if the model assesses its parts, and the scoring single fits.
Record state_of_scorer(const ModelSpec& model, Inputs inputs) {
  const auto& pool = inputs[0].as<TrainingPool>();
  const Features* features = model.assesses_parts() ? &inputs[1].as<Features>() : nullptr;
  const std::vector<FitSpec> fits = fits_of(model, pool);
  std::vector<Record> states =
      fit_states(std::span(fits).last(scoring_fits(model, count_of(fits))), pool.strata().classes,
                 inputs.subspan(features != nullptr ? 2 : 1));
  return scorer_state(model, std::move(states), pool, features);
}

/// A task of its own, so that the ranks that score need not be sent the training features.
Artifact assess_parts(Inputs inputs, const Call& call) {
  return Artifact::of(state_of_scorer(call.arguments.as<Portable<ModelSpec>>().held, inputs));
}

/// Inputs: the result of `assess_parts` if the model has one, or else those of `state_of_scorer`.
const Classifier& scorer_of(const ModelSpec& model, Inputs inputs) {
  return *inputs.back().derived(model.key(), [&] {
    return restore_scorer(
        model, model.assesses_parts() ? inputs[0].as<Record>() : state_of_scorer(model, inputs));
  });
}

/// Inputs: those of `scorer_of`.
Scores score_all(const Features& features, Inputs inputs, const Call& call) {
  Scores scores = scorer_of(call.arguments.as<Portable<ModelSpec>>().held, inputs)
                      .score(features, all_items(features.items()));
  require_finite(scores);
  return scores;
}

/// Inputs: the features, and then those of `scorer_of`.
Artifact score_pool(Inputs inputs, const Call& call) {
  ScoredPools scored;
  scored.pools.push_back(score_all(inputs[0].as<Features>(), inputs.subspan(1), call));
  return Artifact::of(std::move(scored));
}

/// Inputs: those of `features_of_files`, and then those of `scorer_of`. It has one call.
void score_files(Inputs inputs, std::span<const Call> calls, std::span<Outcome> outcomes) {
  const Stopwatch watch;
  const std::deque<Features>& files = features_of_files(inputs);
  outcomes[0].seconds = outcomes[0].setup_seconds = watch.seconds();
  outcomes[0].result = retrying_if_killed([&] {
    ScoredPools scored;
    for (const Features& file : files)
      scored.pools.push_back(score_all(file, inputs.subspan(kFileInputs), calls[0]));
    return Artifact::of(std::move(scored));
  });
}

constexpr Operation kFit{.name = "fit", .run = each_call<fit_one>};
constexpr Operation kScoreLabelled{.name = "score labelled", .run = each_call<score_labelled>};
constexpr Operation kAssessParts{.name = "assess parts", .run = each_call<assess_parts>};
constexpr Operation kScorePool{.name = "score pool", .run = each_call<score_pool>};
constexpr Operation kScoreFiles{.name = "score files", .run = score_files};

TaskPtr pool_task(const Training& training) {
  return source_task(training.key.with("pool"), Artifact::sharing(training.pool),
                     training.context.group);
}

}  // namespace

Key key_of_fit(const Key& training, const FitSpec& fit) {
  return training.with(fit.key(), fit.classifier.revision());
}

std::vector<TaskPtr> fit_tasks(const Training& training, const FitSpec& fit,
                               const std::string& method) {
  const std::string& classifier = fit.classifier.kind->name;
  const int singles = fit.singles(training.pool->strata().classes);
  const double cost = fit_cost(fit, *training.pool, training.numbers_per_item) / singles;
  // Short fits share a bundle, which spares rank 0. A plug-in's cost is unknown.
  const bool is_short = cost < Backlog::kShortestBundle && fit.classifier.kind->plugin.empty();
  const auto array = std::make_shared<TaskArray>(
      training.context.serving(method, classifier)
          .place({.operation = &kFit,
                  .arguments = Artifact::of(Portable<FitSpec>{fit}),
                  .retention = Retention::kSaved,
                  .batch = is_short ? std::optional(Key().with(classifier)) : std::nullopt,
                  .cost = cost,
                  .cost_family = "fit " + classifier,
                  .activity = "fitting"},
                 Urgency::kFitting, "fit"));
  const Key key = key_of_fit(training.key, fit);
  const TaskPtr pool = pool_task(training);
  return column_of<std::vector<TaskPtr>>(all_items(singles), [&](int single) {
    return std::make_shared<Task>(Task{.key = key.with(single),
                                       .array = array,
                                       .index = single,
                                       .inputs = {pool, training.features}});
  });
}

ModelTasks::ModelTasks(const Training& training, const ModelSpec& model)
    : ModelTasks(training, model,
                 column_of<std::vector<std::vector<TaskPtr>>>(
                     fits_of(model, *training.pool),
                     [&](const FitSpec& fit) { return fit_tasks(training, fit); }),
                 "") {}

ModelTasks::ModelTasks(const Training& training, const ModelSpec& model,
                       const std::vector<std::vector<TaskPtr>>& fits, const std::string& method)
    : key_(training.key.with(model.key())), scorer_inputs_{pool_task(training)} {
  constexpr double kSecondsPerNumber = 2e-9;
  const Strata& strata = training.pool->strata();
  if (model.assesses_parts()) scorer_inputs_.push_back(training.features);
  for (int left = count_of(fits); const std::vector<TaskPtr>& singles : fits) {
    std::ranges::copy(singles, std::back_inserter(single_fits_));
    if (left-- <= scoring_fits(model, count_of(fits)))
      std::ranges::copy(singles, std::back_inserter(scorer_inputs_));
  }
  const std::string& classifier = model.classifier.kind->name;
  scoring_ = training.context.serving(method, classifier)
                 .place({.arguments = Artifact::of(Portable<ModelSpec>{model}),
                         .cost = kSecondsPerNumber * count_of(scorer_inputs_) *
                                 static_cast<double>(training.numbers_per_item + strata.classes),
                         .cost_family = "score " + classifier,
                         .activity = "scoring"},
                        Urgency::kScoring, "score");

  std::vector<TaskPtr> inputs{scorer_inputs_.front()};
  TaskArray array = scoring_;
  array.operation = &kScoreLabelled;
  array.cost *= count_of(strata.labels);
  if (model.assesses_parts()) {
    TaskArray assessing = array;
    assessing.operation = &kAssessParts;
    assessing.retention = Retention::kUntilGroupEnds;
    scorer_inputs_ = {make_task(key_.with("assessed"), std::move(assessing), scorer_inputs_)};
  }
  if (model.validation) {
    inputs.push_back(training.features);
    std::ranges::copy(single_fits_, std::back_inserter(inputs));
  }
  labelled_ = make_task(key_.with("labelled"), std::move(array), std::move(inputs));
}

TaskPtr ModelTasks::scoring(const Operation& operation, std::vector<TaskPtr> inputs,
                            int items) const {
  TaskArray array = scoring_;
  array.operation = &operation;
  array.cost *= items;
  // Files wait for the models' own scoring, or a late model would have them all parsed again.
  if (&operation == &kScoreFiles) --array.urgency;
  const Key key = key_.with(inputs.front()->key);
  std::ranges::copy(scorer_inputs_, std::back_inserter(inputs));
  return make_task(key, std::move(array), std::move(inputs));
}

TaskPtr ModelTasks::scores_of_pool(const TaskPtr& features, int items) const {
  return scoring(kScorePool, {features}, items);
}

TaskPtr ModelTasks::scores_of_files(std::vector<TaskPtr> files, int items) const {
  return scoring(kScoreFiles, std::move(files), items);
}

std::vector<Record> fit_states(std::span<const FitSpec> fits, int classes, Inputs single_fits) {
  std::vector<Record> states;
  auto next = single_fits.begin();
  for (const FitSpec& fit : fits) {
    Record& state = states.emplace_back();
    for (int single = 0; single < fit.singles(classes); ++single)
      state.merge((next++)->as<Record>());
  }
  return states;
}

std::vector<const Operation*> model_operations() {
  return {&kFit, &kScoreLabelled, &kAssessParts, &kScorePool, &kScoreFiles};
}

}  // namespace ordq
