#pragma once

// The tasks that turn the pools of a study into features.

#include "workflow/embedding_tasks.hpp"
#include "workflow/study.hpp"

namespace ordq {

/// Only they need the rows of the data set.
struct EncodingTasks {
  std::vector<TaskPtr> embeddings;  ///< Those of a pretrained encoder.
  TaskPtr encoder;
  TaskPtr training;  ///< This and the pools give `Features`.
  ByStage<TaskPtr> pools;
};

/// `data` and `texts` are null for a plan that is not run, and `texts` without an encoder.
EncodingTasks encoding_tasks(const Study& study, const Pools& pools, const Fitting& fitting,
                             const std::shared_ptr<const Dataset>& data,
                             const std::shared_ptr<const TextBlocks>& texts,
                             const TaskContext& context);

std::vector<const Operation*> encoding_operations();

}  // namespace ordq
