#pragma once

// The tasks that try a trial on samples, for a study and for `fit` alike.

#include "workflow/grid.hpp"
#include "workflow/sample_set.hpp"
#include "workflow/task_context.hpp"

namespace ordq {

/// What a trial gives on some samples.
struct TrialValues {
  /// A row for each sample. In validation these are its errors by measure, and with intervals their
  /// coverage, width and miss. In the test they are its estimate, and the intervals' ends.
  Matrix values{};
  std::int64_t unconverged = 0;  ///< The samples on which the solver did not converge.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & values & unconverged;
  }
};

/// Those of several blocks, one after the other.
TrialValues stacked(std::span<const Artifact> blocks);

/// One model's view of a set of samples.
struct ScoredSamples {
  std::shared_ptr<const SampleSet> samples;
  Stage stage;
  bool ordered;      ///< Which measures suit the classes.
  TaskPtr labelled;  ///< Gives the model's `Labelled` set.
  /// Gives the `ScoredPools` that a block's samples come from.
  std::function<TaskPtr(int block)> scores;
  TaskContext context{};
};

/// One for each block; each gives `TrialValues`. `method` is the row that they serve.
std::vector<TaskPtr> evaluation_tasks(const Trial& trial, const ScoredSamples& on,
                                      const std::string& method = "");

/// The array's `cost_family` and `cost` of such a task.
std::pair<std::string, double> evaluation_cost(const Method& method, const SampleSet& samples);

const Operation& evaluation_operation();

}  // namespace ordq
