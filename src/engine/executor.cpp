#include "engine/executor.hpp"

#include "core/stopwatch.hpp"

namespace ordq {

std::function<BundleReport()> Executor::accept(Bundle bundle) {
  const std::scoped_lock lock(mutex_);
  for (const Key& key : bundle.forgotten) held_.erase(key);
  std::vector<Artifact> inputs;
  for (const auto& [key, data, keeps] : std::exchange(bundle.inputs, {})) {
    inputs.push_back(data.empty() ? held_.at(key) : data);
    if (keeps) held_[key] = inputs.back();
  }
  return [this, bundle = std::move(bundle), inputs = std::move(inputs)] {
    return run(bundle, inputs);
  };
}

BundleReport Executor::run(const Bundle& bundle, Inputs inputs) {
  const Stopwatch watch;
  std::vector<Outcome> outcomes(bundle.calls.size());
  Outcome whole;
  whole.attempt([&] { bundle.operation->run(inputs, bundle.calls, outcomes); });
  // What the operation has not timed itself is shared equally.
  double untimed = watch.seconds();
  for (const Outcome& outcome : outcomes) untimed -= outcome.seconds;

  const std::scoped_lock lock(mutex_);
  for (int i = 0; Outcome & outcome : outcomes) {
    outcome.seconds += std::max(untimed, 0.0) / count_of(outcomes);
    if (whole.failure) outcome.failure = whole.failure;
    if (const Call& call = bundle.calls[i++]; call.keeps && !outcome.failure)
      held_[call.key] = outcome.result;
  }
  return {.bundle = bundle.id, .outcomes = std::move(outcomes)};
}

}  // namespace ordq
