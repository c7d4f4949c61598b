#pragma once

#include <CLI/CLI.hpp>

#include "core/option.hpp"

namespace ordq::cli {

/// By the option's name.
using Flags = std::map<std::string, CLI::Option*>;

/// Gives a command the flags of a table. Parsing throws InputError for a value that is not allowed.
Flags add_flags(CLI::App& command, const OptionTable& table);

}  // namespace ordq::cli
