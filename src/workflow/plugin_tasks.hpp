#pragma once

// The tasks of a method that is written in Python. Their arguments are `EvaluationArguments`.

#include "workflow/task_context.hpp"

namespace ordq {

/// Fits the method on the labelled set that this task gives.
TaskPtr plugin_fit_task(const Artifact& arguments, const TaskPtr& labelled,
                        const TaskContext& context);
const Operation& plugin_fit();

/// Inputs: the labelled set, the scored pools, the samples and the fit.
const Operation& plugin_evaluation();

}  // namespace ordq
