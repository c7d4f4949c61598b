#pragma once

// The flags of each command.

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "report/shares.hpp"

namespace ordq::cli {

void bind_unfold(CLI::App& app, UnfoldOptions& options);

inline CLI::Option* add_params(CLI::App& app, Names& params, const char* help) {
  return app.add_option("--param", params, help)->type_name("KEY=VALUE")->allow_extra_args(false);
}

inline void add_output_format(CLI::App& app, std::string& format) {
  app.add_option("--format", format, "The form of the output (default: text)")
      ->transform(CLI::IsMember(share_formats(), CLI::ignore_case));
}

inline void add_threads(CLI::App& app, int& threads) {
  app.add_option("--threads", threads, "Compute threads (default: all CPUs)")
      ->check(CLI::Range(1, 4096).description(""));
}

}  // namespace ordq::cli
