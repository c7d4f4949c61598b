#pragma once

#include <pybind11/pybind11.h>

namespace ordq::api {

/// Adds what `ordq.unfold` calls.
void bind_unfolding(pybind11::module_& module);

}  // namespace ordq::api
