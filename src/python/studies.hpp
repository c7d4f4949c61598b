#pragma once

#include <pybind11/pybind11.h>

#include <vector>

namespace ordq::api {

/// Adds the functions that run a study and read its result.
void bind_studies(pybind11::module_& module);

template <class Value>
pybind11::object raw_bytes(const std::vector<Value>& values) {
  return pybind11::bytearray(reinterpret_cast<const char*>(values.data()),
                             values.size() * sizeof(Value));
}

}  // namespace ordq::api
