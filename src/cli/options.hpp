#pragma once

// The flags of each command.

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "report/shares.hpp"

namespace ordq::cli {

void bind_fit(CLI::App& app, FitOptions& options);
void bind_estimate(CLI::App& app, EstimateOptions& options);
void bind_unfold(CLI::App& app, UnfoldOptions& options);

void bind_run(CLI::App& app, RunOptions& options);
void bind_table(CLI::App& app, TableOptions& options);
void bind_report(CLI::App& app, ReportOptions& options);
void bind_export(CLI::App& app, ExportOptions& options);
void bind_score(CLI::App& app, ScoreOptions& options);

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

/// A flag that takes several names, as the fields of a CSV record. It can be repeated.
inline CLI::Option* add_list(CLI::App& app, const char* name, Names& list, const char* help) {
  const auto take = [&list](const Names& records) {
    for (const std::string& record : records)
      std::ranges::move(entries_of_list(record), std::back_inserter(list));
  };
  return app.add_option_function<Names>(name, take, help)
      ->allow_extra_args(false)
      ->type_name("A,B,..");
}

/// The same for numbers.
inline CLI::Option* add_list(CLI::App& app, const char* name, Reals& list, const char* help) {
  return app.add_option(name, list, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B,..");
}

}  // namespace ordq::cli
