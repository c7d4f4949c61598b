#pragma once

#include <span>

#include "core/retry.hpp"
#include "engine/artifact.hpp"

namespace ordq {

/// What an operation is told of one task.
struct Call {
  Key key{};
  Artifact arguments{};
  int index = 0;       ///< Within the task's array.
  bool keeps = false;  ///< Whether the rank is to hold the result.
};

/// An operation throws this if its rank cannot read what a streamed input refers to.
class SourceUnreachable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// How one task ended.
struct Outcome {
  Artifact result{};
  std::optional<std::string> failure{};
  double seconds = 0;
  double setup_seconds = 0;   ///< The part of those that a further task on this rank would save.
  bool lacks_source = false;  ///< Whether the failure is a `SourceUnreachable`.

  /// Runs `work` unless the task has failed already, and notes what it throws.
  template <class Work>
  void attempt(const Work& work) {
    if (failure) return;
    try {
      work();
    } catch (const std::bad_alloc&) {
      failure = "out of memory";
    } catch (const SourceUnreachable& error) {
      failure = error.what();
      lacks_source = true;
    } catch (const std::exception& error) {
      failure = error.what();
    }
  }
};

using Inputs = std::span<const Artifact>;

/// A pure function that tasks apply to their inputs. Ranks know it by its name.
struct Operation {
  std::string_view name;
  /// Fills in an outcome for each call. What it throws fails them all.
  void (*run)(Inputs inputs, std::span<const Call> calls, std::span<Outcome> outcomes);
};

/// `Operation::run` for a function that takes one call.
template <Artifact (*kFunction)(Inputs inputs, const Call& call)>
void each_call(Inputs inputs, std::span<const Call> calls, std::span<Outcome> outcomes) {
  for (std::size_t i = 0; i < calls.size(); ++i) {
    outcomes[i].attempt([&] {
      outcomes[i].result = retrying_if_killed([&] { return kFunction(inputs, calls[i]); });
    });
  }
}

/// How long a task's result is kept. One that is no longer kept is made again if it is needed.
enum class Retention : std::uint8_t {
  kSaved,           ///< In the result store.
  kUntilGroupEnds,  ///< In memory, until no task of its group is pending.
  kUntilUsed,       ///< In memory, until no pending task needs it.
  /// For a large source that is the first input of its tasks. They wait in one queue, and a rank
  /// holds the source only until that queue is empty.
  kStreamed,
};

/// What the tasks of one array have in common, as do those of a SLURM job array.
struct TaskArray {
  const Operation* operation = nullptr;
  Artifact arguments{};
  /// In place of an operation: data that rank 0 has.
  std::function<Artifact()> source{};
  /// Where a streamed source only refers to files: their data, for a rank that cannot read them.
  std::function<Artifact()> source_in_full{};
  Retention retention = Retention::kUntilUsed;

  // The rest steers the scheduler and the log, and never a result.
  int group = 0;    ///< Lower groups go first, and a rank stays with its group if it can.
  int urgency = 0;  ///< Within a group, the higher goes first.
  /// Tasks that agree in this, the operation and the inputs may run in one bundle.
  std::optional<Key> batch{};
  double cost = 0;              ///< A guess of one task's seconds.
  std::string cost_family{};    ///< The guesses of a family are wrong by about the same factor.
  std::string_view activity{};  ///< A literal such as "fitting", for the message of a failure.
  Names tags{};                 ///< What the log attributes the time to.
};

struct Task;
using TaskPtr = std::shared_ptr<const Task>;

struct Task {
  Key key;  ///< Hashes all that the result depends on, the revision of its code included.
  std::shared_ptr<const TaskArray> array;
  int index = 0;
  std::vector<TaskPtr> inputs{};

  /// Null if it has none.
  [[nodiscard]] const Task* streamed_input() const {
    const bool has_one = !inputs.empty() && inputs[0]->array->retention == Retention::kStreamed;
    return has_one ? inputs[0].get() : nullptr;
  }
};

/// A task that is alone in its array.
inline TaskPtr make_task(const Key& key, TaskArray array, std::vector<TaskPtr> inputs = {}) {
  return std::make_shared<Task>(Task{.key = key,
                                     .array = std::make_shared<TaskArray>(std::move(array)),
                                     .inputs = std::move(inputs)});
}

/// Data that are at hand on rank 0. Other ranks keep them until the group ends.
inline TaskPtr source_task(const Key& key, Artifact data, int group = 0) {
  return make_task(key, {.source = [data = std::move(data)] { return data; },
                         .retention = Retention::kUntilGroupEnds,
                         .group = group});
}

}  // namespace ordq
