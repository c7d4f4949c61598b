#pragma once

// The subcommands, one file each. They return the exit status, and throw on a failure.

#include <functional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ordq::cli {

inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kBadInput = 2;
inline constexpr int kStoppedEarly = 75;

/// Runs a command. What it throws becomes a message on standard error and an exit status.
int report_errors(const std::function<int()>& command);

/// Prints to standard error.
void print(const Notices& notices);

struct RunOptions {
  std::string job;
  std::string output;
  Names overrides;
  int threads = 0;
  std::string time_limit;
  bool dry_run = false;
  bool overwrite = false;
};
int run(const RunOptions& options);

struct TableOptions {
  Names files{};
  Names measures{};
  std::string format = "text";
  bool standalone = false;
  Names protocols{};
  bool trials = false;
  bool settings = false;
  bool by_classifier = false;
};
int table(const TableOptions& options);

struct ExportOptions {
  std::string file{};
  std::string format = "csv";
  std::string method{};  ///< These four choose among the winners, unless empty or negative.
  std::string protocol{};
  std::string measure{};
  int repeat = -1;
};
int export_estimates(const ExportOptions& options);

struct ScoreOptions {
  std::string truth{};
  std::string estimates{};
  Names measures{};
  int sample_size = 0;
};
int score(const ScoreOptions& options);

int check(const std::string& file);
int status(const std::string& output);
int methods(const std::string& name);

}  // namespace ordq::cli
