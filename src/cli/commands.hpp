#pragma once

// The subcommands, one file each. They return the exit status, and throw on a failure.

#include <functional>

#include "cluster/launch.hpp"
#include "core/error.hpp"
#include "data/data_options.hpp"
#include "infer/questions.hpp"
#include "unfold/events.hpp"
#include "unfold/spectrum.hpp"

namespace ordq::cli {

inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kBadInput = 2;
inline constexpr int kStoppedEarly = 75;

/// Runs a command. What it throws becomes a message on standard error and an exit status.
int report_errors(const std::function<int()>& command, const Wording& wording = as_job_key);

/// Prints to standard error.
void print(const Notices& notices, const Wording& wording = as_job_key);

struct RunOptions {
  std::string job;
  std::string output;
  Names overrides;
  int threads = 0;
  std::string time_limit;
  bool dry_run = false;
  bool overwrite = false;
  MpiUse mpi = MpiUse::kDetect;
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
  bool by_dataset = false;
  int digits = 0;
  int deviation = 0;  ///< Positive or negative if it is asked for or refused.
  std::string label{};
  Names renamings{};  ///< `OLD=NEW`.
};
int table(const TableOptions& options);

struct ReportOptions {
  Names files{};
  std::string output{};
  std::string measure{};
  std::string figures{};  ///< A folder.
};
int report(const ReportOptions& options);

struct ExportOptions {
  std::string file{};
  std::string format = "csv";
  std::string dataset{};  ///< These five choose among the winners, unless empty or negative.
  std::string method{};
  std::string protocol{};
  std::string measure{};
  int repeat = -1;
  bool split = false;     ///< These two print rows of the data in place of estimates.
  std::string samples{};  ///< Their stage.
};
int export_estimates(const ExportOptions& options);

struct ScoreOptions {
  std::string truth{};
  std::string estimates{};
  Names measures{};
  int sample_size = 0;
};
int score(const ScoreOptions& options);

struct FitOptions {
  std::string file{};
  std::string output{};
  DataSpec data{};
  Names posteriors{};
  std::string classifier{};
  std::string method{};
  std::string shift{};
  Names params{};
  std::string from{};  ///< A result; the next three choose among its winners.
  std::string dataset{};
  std::string protocol{};
  std::string measure{};
  std::int64_t seed = 1;
  int threads = 0;
};
int fit(const FitOptions& options);
int fit_winner(const FitOptions& options);

struct EstimateOptions {
  std::string model{};
  Names files{};
  Questions questions{};
  std::string plot{};
  std::string report{};
  std::string format = "text";
  DataSpec reading{};
  int threads = 0;
};
int estimate(const EstimateOptions& options);

struct UnfoldOptions {
  std::string events{};
  EventColumns columns{};
  std::string data{};
  std::string events_where{};
  std::string data_where{};
  std::string response{};
  std::string observed{};
  std::string edges{};
  std::string measured_edges{};
  Names variations{};  ///< `NAME=FILE`.
  std::string method{};
  Names params{};
  std::string efficiencies{};  ///< These three are lists of numbers, or files.
  std::string background{};
  std::string prior{};
  double background_error = 0;
  SpectrumUnit unit = SpectrumUnit::kShares;
  bool interval = true;
  std::string covariance{};
  std::string plot{};
  int toys = 0;
  std::string format = "text";
  DataSpec reading{};
  int threads = 0;
};
int unfold(const UnfoldOptions& options);

int check(const std::string& file);
int status(const std::string& output);
int methods(const std::string& name);
/// Replaces this process with Python.
int run_text_tool(const std::string& name, const Names& arguments);

}  // namespace ordq::cli
