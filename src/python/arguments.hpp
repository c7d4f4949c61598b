#pragma once

// Python's keyword arguments as the options of a table.

#include <pybind11/pybind11.h>

#include "core/option.hpp"

namespace ordq::api {

/// The values of each option that is given, by its name.
using Arguments = std::map<std::string, std::vector<Value>>;

/// Throws InputError for a value that its option does not allow.
void set_arguments(const OptionTable& table, const Arguments& arguments);

/// `ordered=False`.
std::optional<std::string> as_argument(const OptionRef& option);

/// Describes the options to the package, and to the script that writes their signatures.
void bind_options(pybind11::module_& module);

}  // namespace ordq::api
