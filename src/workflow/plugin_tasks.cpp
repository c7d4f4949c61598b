#include "workflow/plugin_tasks.hpp"

#include "plugin/python_method.hpp"
#include "workflow/archives.hpp"
#include "workflow/model_tasks.hpp"
#include "workflow/sample_set.hpp"
#include "workflow/trial_values.hpp"

namespace ordq {
namespace {

/// An edit of the plug-in changes its trial's key, so its seed comes from elsewhere.
PythonMethod python_method(const Call& call, const Artifact& labelled) {
  const Recipe& recipe = call.arguments.as<EvaluationArguments>().recipe;
  const auto& set = labelled.as<Labelled>();
  return {*recipe.method, recipe.params, set, Key().with(ItemsView(set.labels))};
}

Artifact fit_plugin(Inputs inputs, const Call& call) {
  return Artifact::of(python_method(call, inputs[0]).fit());
}

/// Where the samples are files, each has its own pool.
std::vector<Items> samples_across_pools(const SampleSet& set, int block) {
  std::vector<Items> samples = set.draw(block);
  for (int earlier = 0; Items & items : samples) {
    for (int& item : items) item += earlier;
    earlier += set.in_files() ? count_of(items) : 0;
  }
  return samples;
}

TrialValues values_of_plugin(Inputs inputs, const Call& call) {
  const auto& set = inputs[2].as<SampleSet>();
  const auto name_of_input = [&](int input) {
    return inputs[input].derived(Key().with("name"), fresh_name);
  };
  const std::vector<Estimate> estimates =
      python_method(call, inputs[0])
          .estimate({.name = name_of_input(3), .value = &inputs[3].as<Record>()},
                    {.name = name_of_input(1), .value = &inputs[1].as<ScoredPools>().pools},
                    samples_across_pools(set, call.index), call.index);
  return recorded(call.arguments.as<EvaluationArguments>(), estimates, set, call.index);
}

/// Once a block has failed, this rank does not wait for the same timeout in each of the others.
Artifact evaluate_plugin(Inputs inputs, const Call& call) {
  struct Failure {
    mutable std::mutex mutex{};
    mutable std::string cause{};
  };
  const Failure& failure = inputs[3].derived(Key().with("failure"), [] { return Failure(); });
  if (const std::scoped_lock lock(failure.mutex); !failure.cause.empty())
    throw std::runtime_error(failure.cause);
  try {
    return Artifact::of(values_of_plugin(inputs, call));
  } catch (const std::runtime_error& error) {
    const std::scoped_lock lock(failure.mutex);
    failure.cause = error.what();
    throw;
  }
}

constexpr Operation kFitPlugin{.name = "fit plug-in", .run = each_call<fit_plugin>};
constexpr Operation kEvaluatePlugin{.name = "evaluate plug-in", .run = each_call<evaluate_plugin>};

}  // namespace

TaskPtr plugin_fit_task(const Artifact& arguments, const TaskPtr& labelled,
                        const TaskContext& context) {
  const auto& own = arguments.as<EvaluationArguments>();
  return make_task(labelled->key.with(own.trial, "plug-in"),
                   context.place({.operation = &kFitPlugin,
                                  .arguments = arguments,
                                  .retention = Retention::kSaved,
                                  .cost = 0.1,
                                  .cost_family = "fit " + own.recipe.method->name,
                                  .activity = "fitting"},
                                 Urgency::kFitting, "fit"),
                   {labelled});
}

const Operation& plugin_fit() { return kFitPlugin; }

const Operation& plugin_evaluation() { return kEvaluatePlugin; }

}  // namespace ordq
