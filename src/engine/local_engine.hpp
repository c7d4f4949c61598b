#pragma once

#include <future>

#include "core/status.hpp"
#include "engine/scheduler.hpp"
#include "engine/worker_pool.hpp"

namespace ordq {

/// A saved task that calls a function within this process. The function must own all that it uses,
/// since a stopped engine does not wait for it.
TaskPtr local_task(const Key& key, std::string_view activity,
                   std::function<Artifact(Inputs inputs)> function,
                   std::vector<TaskPtr> inputs = {}, Retention retention = Retention::kSaved);

/// The engine on threads of this process, with its results in memory. If the monitor throws, the
/// engine cannot be used again.
class LocalEngine {
 public:
  LocalEngine(int threads, Monitor monitor);

  /// Works until these saved tasks have ended. Returns the result or the failure of each.
  std::vector<Outcome> run(std::string_view phase, std::span<const TaskPtr> tasks);

  /// Returns or throws what the function does, which must own all that it uses.
  template <class Function>
  auto call(std::string_view phase, Function function) {
    const auto work =
        std::make_shared<std::packaged_task<std::invoke_result_t<Function>()>>(std::move(function));
    auto result = work->get_future();
    const TaskPtr task = local_task(Key().with("call", calls_++), phase, [work](Inputs) {
      (*work)();
      return Artifact();
    });
    run(phase, {&task, 1});
    return result.get();
  }

 private:
  Monitor monitor_;
  MemoryStore store_;
  TaskGraph graph_{store_};
  WorkerPool pool_;
  Scheduler scheduler_{graph_, pool_};
  int calls_ = 0;
};

}  // namespace ordq
