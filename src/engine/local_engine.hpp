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

  /// Works until these saved tasks, and any that `start` has left, have ended. Returns the result
  /// or the failure of each of `tasks`.
  std::vector<Outcome> run(std::string_view phase, std::span<const TaskPtr> tasks);

  template <class Result>
  struct Started {
    TaskPtr task;
    std::future<Result> result;
  };

  /// Leaves `function(results of the inputs)` to run beside the tasks of the next phase. It must
  /// own all that it uses.
  template <class Function, class Result = std::invoke_result_t<Function, Inputs>>
  Started<Result> start(std::string_view activity, std::vector<TaskPtr> inputs, Function function) {
    const auto work = std::make_shared<std::packaged_task<Result(Inputs)>>(std::move(function));
    const auto call = [work](Inputs own) {
      (*work)(own);
      return Artifact();
    };
    const TaskPtr task =
        local_task(Key().with("call", calls_++), activity, call, std::move(inputs));
    graph_.request({&task, 1});
    return {.task = task, .result = work->get_future()};
  }

  /// Returns or throws what the function did. Throws std::runtime_error if an input has failed.
  template <class Result>
  Result finish(std::string_view phase, Started<Result> started) {
    if (const auto failure = run(phase, {&started.task, 1}).front().failure)
      throw std::runtime_error(*failure);
    return started.result.get();
  }

  /// Runs the function on a worker, and returns or throws what it does.
  template <class Function>
  auto call(std::string_view phase, Function function) {
    return finish(phase,
                  start(phase, {}, [own = std::move(function)](Inputs) mutable { return own(); }));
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
