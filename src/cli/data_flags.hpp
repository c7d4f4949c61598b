#pragma once

#include <CLI/CLI.hpp>

#include "data/data_spec.hpp"

namespace ordq::cli {

/// By the option's key.
using DataFlags = std::map<std::string, CLI::Option*>;

/// Binds the flags of these data options to `spec`; without keys, all that have a flag.
DataFlags add_data_flags(CLI::App& app, DataSpec& spec, const Names& keys = {});

}  // namespace ordq::cli
