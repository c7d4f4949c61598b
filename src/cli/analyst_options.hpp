#pragma once

// The options of the commands that need no job.

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

namespace ordq::cli {

void bind_fit(CLI::App& app, FitOptions& options);
void bind_estimate(CLI::App& app, EstimateOptions& options);
void bind_unfold(CLI::App& app, UnfoldOptions& options);

}  // namespace ordq::cli
