#pragma once

#include <pybind11/pybind11.h>

namespace ordq::api {

/// Adds the questions that a model can be asked of many samples, and their answers.
void bind_findings(pybind11::module_& module);

}  // namespace ordq::api
