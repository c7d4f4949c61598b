#include "workflow/evaluation.hpp"

#include "core/stopwatch.hpp"
#include "infer/pipeline.hpp"
#include "workflow/archives.hpp"
#include "workflow/model_tasks.hpp"
#include "workflow/plugin_tasks.hpp"

namespace ordq {
namespace {

struct DrawnBlock {
  Matrix shares;
  std::vector<Items> samples;
};

/// One trial on its way through a block.
struct TrialRun {
  const Pipeline* pipeline;
  TrialRecorder recorder;
};

/// Evaluates trials that share a model and a representation. What belongs to an item or a trial is
/// derived from the inputs once on each rank, and each sample is gathered once for all trials.
class Evaluator {
 public:
  /// Inputs: the labelled set, the scored pools and the samples.
  Evaluator(Inputs inputs, const Recipe& any)
      : labelled_(inputs[0]), scores_(inputs[1]), samples_(inputs[2]) {
    const Representation representation = any.method->representation(any.params);
    name_ = Key().with(representation.name);
    learnt_ = &labelled_.derived(name_, [&] {
      const FittedRepresentation represent = representation.learn(labelled_.as<Labelled>());
      return LearntRepresentation{.represent = represent,
                                  .response = response_of(represent, labelled_.as<Labelled>())};
    });
  }

  [[nodiscard]] const ItemRows& rows(int pool) const {
    return scores_.derived(name_.with(pool), [&] {
      return learnt_->represent(scores_.as<ScoredPools>().pools[pool]);
    });
  }

  /// The calls share a block. A trial that throws has failed; the others go on.
  void evaluate(std::span<const Call> calls, std::span<Outcome> outcomes) const {
    const auto& set = samples_.as<SampleSet>();
    const std::shared_ptr<const DrawnBlock> block = draw(calls.front().index);
    std::vector<std::optional<TrialRun>> runs(calls.size());
    Stopwatch watch;
    for (std::size_t i = 0; i < calls.size(); ++i) {
      outcomes[i].attempt([&] {
        const auto& arguments = calls[i].arguments.as<EvaluationArguments>();
        runs[i] = {.pipeline = &pipeline(arguments),
                   .recorder = {arguments, count_of(block->samples)}};
      });
      outcomes[i].seconds = outcomes[i].setup_seconds = watch.lap();
    }
    const ItemRows* pool = nullptr;
    Sample sample;
    for (int row = 0; row < count_of(block->samples); ++row) {
      if (row == 0 || set.in_files()) pool = &rows(row);
      const Items& items = block->samples[row];
      sample.assign(*pool, items);
      const auto truth = block->shares.row(row);
      for (int i = 0; std::optional<TrialRun> & run : runs) {
        Outcome& outcome = outcomes[i++];
        if (!run) continue;
        outcome.attempt([&] {
          run->recorder.add(row, run->pipeline->solve(sample), span_of(truth), count_of(items));
        });
        outcome.seconds += watch.lap();
      }
    }
    for (int i = 0; std::optional<TrialRun> & run : runs) {
      if (Outcome& outcome = outcomes[i++]; run && !outcome.failure)
        outcome.result = Artifact::of(std::move(run->recorder.found));
    }
  }

 private:
  /// Validation chooses by the error alone, and so needs no bootstrap.
  [[nodiscard]] const Pipeline& pipeline(const EvaluationArguments& arguments) const {
    const bool bootstraps = arguments.bootstraps && arguments.stage == Stage::kTest;
    return labelled_.derived(arguments.trial.with(bootstraps), [&] {
      return Pipeline(arguments.recipe, labelled_.as<Labelled>(), *learnt_,
                      {.intervals = bootstraps});
    });
  }

  [[nodiscard]] std::shared_ptr<const DrawnBlock> draw(int block) const {
    const auto& set = samples_.as<SampleSet>();
    const auto& kept = samples_.derived(Key(), [&] {
      return Memo<int, DrawnBlock>(
          std::max(1, kSampleItemsKept / kBlockSamples / std::max(set.sample_size(), 200)));
    });
    return kept.get(
        block, [&] { return DrawnBlock{.shares = set.shares(block), .samples = set.draw(block)}; });
  }

  Artifact labelled_;
  Artifact scores_;
  Artifact samples_;
  Key name_;
  const LearntRepresentation* learnt_;
};

void evaluate_calls(Inputs inputs, std::span<const Call> calls, std::span<Outcome> outcomes) {
  const Stopwatch watch;
  const Evaluator evaluator(inputs, calls.front().arguments.as<EvaluationArguments>().recipe);
  static_cast<void>(evaluator.rows(0));  // Now, so that no sample is timed for it.
  const double setup = watch.seconds() / count_of(calls);
  for (std::size_t first = 0, end = 0; first < calls.size(); first = end) {
    while (end < calls.size() && calls[end].index == calls[first].index) ++end;
    evaluator.evaluate(calls.subspan(first, end - first), outcomes.subspan(first, end - first));
  }
  for (Outcome& outcome : outcomes) {
    outcome.seconds += setup;
    outcome.setup_seconds += setup;
  }
}

constexpr Operation kEvaluate{.name = "evaluate", .run = evaluate_calls};

}  // namespace

std::pair<std::string, double> evaluation_cost(const Method& method, const SampleSet& samples) {
  return {"evaluate " + method.name,
          samples.block_size() * method.cost * (0.1 + samples.sample_size() / 1000.0)};
}

std::vector<TaskPtr> evaluation_tasks(const Trial& trial, const ScoredSamples& on,
                                      const std::string& method) {
  const Recipe& recipe = trial.recipe;
  const auto [family, cost] = evaluation_cost(*recipe.method, *on.samples);
  const bool is_plugin = !recipe.method->plugin.empty();
  const bool bootstraps = trial.bootstraps && on.stage == Stage::kTest;
  const Artifact arguments = Artifact::of(EvaluationArguments{.recipe = recipe,
                                                              .trial = trial.key,
                                                              .bootstraps = trial.bootstraps,
                                                              .stage = on.stage,
                                                              .measures = on.measures});
  const TaskContext context = on.context.serving(method, recipe.classifier.kind->name);
  const auto array = std::make_shared<TaskArray>(
      context.place({.operation = is_plugin ? &plugin_evaluation() : &kEvaluate,
                     .arguments = arguments,
                     .retention = Retention::kSaved,
                     .batch = Key().with(recipe.method->representation(recipe.params).name),
                     .cost = cost * (bootstraps ? kReplicates : 1),
                     .cost_family = family,
                     .activity = on.stage == Stage::kTest ? "testing" : "validation"},
                    Urgency::kEvaluation, name_of(on.stage)));
  std::vector inputs{
      on.labelled, TaskPtr(),
      source_task(on.samples->key(), Artifact::sharing(on.samples), on.context.group)};
  if (is_plugin) inputs.push_back(plugin_fit_task(arguments, on.labelled, context));
  return column_of<std::vector<TaskPtr>>(all_items(count_of(on.samples->blocks())), [&](int block) {
    inputs[1] = on.scores(block);
    return std::make_shared<Task>(Task{.key = on.samples->outcome_key(trial.key, block),
                                       .array = array,
                                       .index = block,
                                       .inputs = inputs});
  });
}

std::vector<const Operation*> evaluation_operations() {
  return {&kEvaluate, &plugin_fit(), &plugin_evaluation()};
}

}  // namespace ordq
