#pragma once

// The two uses of CLI11: flags from a table of options, and the reference from those flags.

#include <CLI/CLI.hpp>

#include "core/option.hpp"

namespace ordq::cli {

/// Gives a command the flags of a table. Parsing throws InputError for a value that is not allowed.
void add_flags(CLI::App& command, const OptionTable& table);

/// Writes the manual's pages on the options of `program`, the job keys and the methods, as
/// Markdown.
int write_reference(const CLI::App& program, const std::string& folder);

}  // namespace ordq::cli
