#pragma once

#include <CLI/CLI.hpp>

#include "core/option.hpp"

namespace ordq::cli {

/// Gives a command the flags of a table. Parsing throws InputError for a value that is not allowed.
void add_flags(CLI::App& command, const OptionTable& table);

}  // namespace ordq::cli
