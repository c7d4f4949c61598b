#include "workflow/evaluation.hpp"

#include <stdexcept>

#include "core/stopwatch.hpp"
#include "measure/intervals.hpp"
#include "workflow/archives.hpp"
#include "workflow/model_tasks.hpp"

namespace ordq {
namespace {

struct EvaluationArguments {
  Recipe recipe{};
  Key trial{};
  Stage stage = Stage::kValidation;
  bool ordered = false;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & recipe & trial & stage & ordered;
  }
};

struct LearntRepresentation {
  FittedRepresentation represent;
  Response response;
};

struct DrawnBlock {
  Matrix shares;
  std::vector<Items> samples;
};

/// One trial on its way through a block.
class TrialRun {
 public:
  TrialRun(const EvaluationArguments& arguments, const Solver& solver, int samples)
      : solver_(&solver),
        validating_(arguments.stage == Stage::kValidation),
        measures_(measures_for(arguments.ordered)),
        samples_(samples) {}

  void add(int row, Sample& sample, Shares truth) {
    const Estimate estimate = (*solver_)(sample);
    static const Uncertainty none{.low = {}, .high = {}};
    const auto& [low, high, covariance] = estimate.uncertainty ? *estimate.uncertainty : none;
    if (!estimate.shares.allFinite() || !low.allFinite() || !high.allFinite())
      throw std::runtime_error("an estimate is not finite");
    if (estimate.stop != Termination::kConverged) ++found.unconverged;
    if (row == 0) {
      found.values.resize(samples_, validating_ ? count_of(measures_) + (low.size() > 0 ? 3 : 0)
                                                : estimate.shares.size() + 2 * low.size());
    }
    auto values = found.values.row(row);
    if (!validating_) {
      values.transpose() << estimate.shares, low, high;
      return;
    }
    measure_errors(measures_, truth, span_of(estimate.shares), static_cast<int>(sample.size()),
                   span_of(values));
    if (low.size() == 0) return;
    const IntervalScore score = score_intervals(truth, span_of(low), span_of(high));
    values.tail(3) << score.coverage, score.width, score.miss;
  }

  TrialValues found;

 private:
  const Solver* solver_;
  bool validating_;
  std::vector<Measure> measures_;
  int samples_;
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
        runs[i].emplace(arguments, solver(arguments), count_of(block->samples));
      });
      outcomes[i].seconds = outcomes[i].setup_seconds = watch.lap();
    }
    const ItemRows* pool = nullptr;
    Sample sample;
    for (int row = 0; row < count_of(block->samples); ++row) {
      if (row == 0 || set.in_files()) pool = &rows(row);
      sample.assign(*pool, block->samples[row]);
      const auto truth = block->shares.row(row);
      for (int i = 0; std::optional<TrialRun> & run : runs) {
        Outcome& outcome = outcomes[i++];
        if (run) outcome.attempt([&] { run->add(row, sample, span_of(truth)); });
        outcome.seconds += watch.lap();
      }
    }
    for (int i = 0; std::optional<TrialRun> & run : runs) {
      if (Outcome& outcome = outcomes[i++]; run && !outcome.failure)
        outcome.result = Artifact::of(std::move(run->found));
    }
  }

 private:
  [[nodiscard]] const Solver& solver(const EvaluationArguments& arguments) const {
    return labelled_.derived(arguments.trial, [&] {
      return arguments.recipe.method->solver(arguments.recipe.params, learnt_->response);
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

TrialValues stacked(std::span<const Artifact> blocks) {
  TrialValues all;
  Index rows = 0;
  for (const Artifact& block : blocks) rows += block.as<TrialValues>().values.rows();
  for (Index first = 0; const Artifact& block : blocks) {
    const auto& [values, unconverged] = block.as<TrialValues>();
    all.values.resize(rows, values.cols());
    all.values.middleRows(std::exchange(first, first + values.rows()), values.rows()) = values;
    all.unconverged += unconverged;
  }
  return all;
}

std::pair<std::string, double> evaluation_cost(const Method& method, const SampleSet& samples) {
  return {"evaluate " + method.name,
          samples.block_size() * method.cost * (0.1 + samples.sample_size() / 1000.0)};
}

std::vector<TaskPtr> evaluation_tasks(const Trial& trial, const ScoredSamples& on,
                                      const std::string& method) {
  const Recipe& recipe = trial.recipe;
  const auto [family, cost] = evaluation_cost(*recipe.method, *on.samples);
  const auto array = std::make_shared<TaskArray>(
      on.context.serving(method, recipe.classifier.kind->name)
          .place(
              {.operation = &kEvaluate,
               .arguments = Artifact::of(EvaluationArguments{
                   .recipe = recipe, .trial = trial.key, .stage = on.stage, .ordered = on.ordered}),
               .retention = Retention::kSaved,
               .batch = Key().with(recipe.method->representation(recipe.params).name),
               .cost = cost,
               .cost_family = family,
               .activity = on.stage == Stage::kTest ? "testing" : "validation"},
              Urgency::kEvaluation, name_of(on.stage)));
  const TaskPtr samples =
      source_task(on.samples->key(), Artifact::sharing(on.samples), on.context.group);
  return column_of<std::vector<TaskPtr>>(all_items(count_of(on.samples->blocks())), [&](int block) {
    return std::make_shared<Task>(Task{.key = on.samples->outcome_key(trial.key, block),
                                       .array = array,
                                       .index = block,
                                       .inputs = {on.labelled, on.scores(block), samples}});
  });
}

const Operation& evaluation_operation() { return kEvaluate; }

}  // namespace ordq
