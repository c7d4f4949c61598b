#pragma once

#include <CLI/CLI.hpp>

namespace ordq::cli {

/// Writes the manual's pages on the options of `program`, the job keys and the methods, as
/// Markdown.
int write_reference(const CLI::App& program, const std::string& folder);

}  // namespace ordq::cli
