#pragma once

// The tasks that turn the pools of a study into features.

#include "workflow/study.hpp"
#include "workflow/task_context.hpp"

namespace ordq {

/// Each gives `Features`. Only they need the rows of the data set.
struct EncodingTasks {
  TaskPtr training;
  ByStage<TaskPtr> pools;
};

/// `data` may be null for a plan that is not run.
EncodingTasks encoding_tasks(const Study& study, const Pools& pools, const Fitting& fitting,
                             const std::shared_ptr<const Dataset>& data,
                             const TaskContext& context);

std::vector<const Operation*> encoding_operations();

}  // namespace ordq
