#include "engine/local_engine.hpp"

#include "core/status.hpp"

namespace ordq {
namespace {

using LocalFunction = std::function<Artifact(Inputs inputs)>;

Artifact call_locally(Inputs inputs, const Call& call) {
  return call.arguments.as<LocalFunction>()(inputs);
}

constexpr Operation kLocalCall{.name = "local", .run = each_call<call_locally>};

}  // namespace

TaskPtr local_task(const Key& key, std::string_view activity, LocalFunction function,
                   std::vector<TaskPtr> inputs, Retention retention) {
  return make_task(key,
                   {.operation = &kLocalCall,
                    .arguments = Artifact::of(std::move(function)),
                    .retention = retention,
                    .activity = activity},
                   std::move(inputs));
}

LocalEngine::LocalEngine(int threads, Monitor monitor)
    : monitor_(std::move(monitor)), pool_(threads) {}

std::vector<Outcome> LocalEngine::run(std::string_view phase, std::span<const TaskPtr> tasks) {
  const Stopwatch watch;
  const double before = graph_.costs().finished_seconds();
  double share = 0;
  graph_.request(tasks);
  for (Stopwatch since_status; !graph_.done(); scheduler_.collect()) {
    scheduler_.dispatch();
    if (!monitor_ || since_status.seconds() < kSecondsBetweenStatuses) continue;
    since_status.lap();
    const double finished = graph_.costs().finished_seconds() - before;
    if (const double left = graph_.costs().pending_seconds(); left > 0)
      share = std::max(share, finished / (finished + left));
    monitor_(Status::extrapolated(phase, share, watch.seconds()));
  }
  std::vector<Outcome> outcomes(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Artifact payload = store_.payload(tasks[i]->key);
    if (store_.state(tasks[i]->key) == ResultStore::State::kFailed) {
      outcomes[i].failure = *payload.bytes();
    } else {
      outcomes[i].result = payload;
    }
  }
  return outcomes;
}

}  // namespace ordq
