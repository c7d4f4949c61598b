#pragma once

#include <pybind11/pybind11.h>

#include "python/frames.hpp"

namespace ordq::api {

/// Adds the functions that run a study and read its result.
void bind_studies(pybind11::module_& module);

}  // namespace ordq::api
