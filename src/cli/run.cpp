#include <fmt/format.h>

#include <filesystem>
#include <regex>

#include "cli/cluster_host.hpp"
#include "cli/flags.hpp"
#include "cli/summaries.hpp"
#include "cluster/signals.hpp"
#include "core/environment.hpp"
#include "report/tables.hpp"
#include "store/output.hpp"

namespace ordq::cli {
namespace {

struct RunOptions {
  std::string job;
  std::string output;
  Names overrides;
  int threads = 0;
  std::string time_limit;
  bool dry_run = false;
  bool overwrite = false;
  bool mpi = false;
  bool no_mpi = false;
};

OptionTable run_options(RunOptions& options) {
  Option threads = threads_option(options.threads);
  threads.help = "Compute threads of each rank";
  threads.default_text =
      "its share of the CPUs that it may use, within the CPU quota of its cgroup";
  return {
      positional("JOB", &options.job, "The job, a TOML file"),
      {.name = "output",
       .field = &options.output,
       .help = "The result; its journal is kept beside it",
       .flag = "-o,--output",
       .placeholder = "OUT.h5"},
      {.name = "set",
       .field = &options.overrides,
       .help = "Override a key of the job, such as samples.test=500. methods.sld={} adds a row, "
               "and methods.sld=false removes one",
       .placeholder = "KEY=VALUE",
       .is_repeated = true},
      threads,
      {.name = "time_limit",
       .field = &options.time_limit,
       .help =
           "Stop with the work saved after 90 or 90s, 30m, 2h, 1d, MM:SS, HH:MM:SS or D-HH:MM:SS",
       .placeholder = "TIME"},
      {.name = "dry_run",
       .field = &options.dry_run,
       .help =
           "Check the job and the data, print the plan and a memory estimate, and write nothing"},
      {.name = "overwrite",
       .field = &options.overwrite,
       .help = "Replace the output even if it holds a different study, or is no result at all"},
      {.name = "mpi", .field = &options.mpi, .help = "Start MPI, even if no launcher is detected"},
      {.name = "no_mpi",
       .field = &options.no_mpi,
       .help = "Run alone, even if a launcher is detected",
       .excludes = {"mpi"}}};
}

/// In seconds, and infinite for an empty text. The forms with colons are SLURM's.
double parse_time_limit(const std::string& text) {
  if (text.empty()) return std::numeric_limits<double>::infinity();
  const std::map<std::string, double> units{{"", 1},     {"s", 1},    {"m", 60},
                                            {"min", 60}, {"h", 3600}, {"d", 86400}};
  std::smatch parts;
  const auto number = [&](int group) { return parts[group].matched ? std::stod(parts[group]) : 0; };
  if (std::regex_match(text, parts, std::regex(R"((\d{1,9}(?:\.\d{1,9})?) ?(s|m|min|h|d|))"))) {
    return number(1) * units.at(parts[2]);
  }
  if (std::regex_match(text, parts,
                       std::regex(R"((?:(?:(\d{1,4})-)?(\d{1,4}):)?(\d{1,4}):(\d\d))"))) {
    return ((number(1) * 24 + number(2)) * 60 + number(3)) * 60 + number(4);
  }
  throw InputError("`--time-limit` cannot be " + ticked(text), {},
                   "give a time such as 90, 90s, 30m, 2h or 1:30:00");
}

int dry_run(const RunOptions& options, ClusterHost& host) {
  const JobFile job = read_job_file(options.job, options.overrides);
  JobInputs inputs = api::inputs_of(job, host);
  if (!inputs.read_datasets()) return kStoppedEarly;
  const OutputPaths paths(options.output);
  if (!options.output.empty() && !options.overwrite) require_same_study(paths, inputs.studies());
  if (!inputs.read_sample_files("")) return kStoppedEarly;
  host.clear_status();
  std::unique_ptr<ResultStore> store = std::make_unique<MemoryStore>();
  if (std::error_code ignored;
      !options.output.empty() && std::filesystem::exists(paths.journal, ignored)) {
    store = std::make_unique<Journal>(paths.journal, Journal::Mode::kRead);
  }
  TaskGraph graph(*store);
  const Plans plans = plan_studies(inputs.each(), graph);
  print(inputs.notices());
  fmt::print(
      "{}\n{}\n{}", study_summary(inputs.studies()), progress_summary(progress_of(plans)),
      resource_summary(estimate_resources(inputs.each(), plans, host.threads()), host.threads()));
  return kDone;
}

int print_outcome(const std::vector<Result>& results, const Progress& progress) {
  const std::string failures = failure_list(progress.failures, 5);
  if (count_of(progress.failures) == progress.validated.total) {
    print_message("error: every trial failed{}", failures);
    return kFailed;
  }
  if (!failures.empty()) print_message("warning: {}", failures.substr(1));
  const bool tested = std::ranges::all_of(results, &Result::has_test_errors);
  if (!tested) print_message("note: without test prevalences there are no test errors\n");
  fmt::print(
      "{}", text_tables(compare_all(results, {}, tested ? usual_rows(results) : RowKind::kTrials)));
  return kDone;
}

int full_run(const RunOptions& options, ClusterHost& host) {
  const std::optional<api::RunOutcome> outcome = api::run_job({.job = options.job,
                                                               .output = options.output,
                                                               .overrides = options.overrides,
                                                               .overwrite = options.overwrite},
                                                              host);
  return outcome ? print_outcome(outcome->results, outcome->progress) : kStoppedEarly;
}

int lead(const RunOptions& options, const Stopwatch& clock, Cluster& cluster) {
  ClusterHost host(cluster, clock, parse_time_limit(options.time_limit));
  const int status = options.dry_run ? dry_run(options, host) : full_run(options, host);
  if (status == kStoppedEarly) host.announce_stop();
  return status;
}

int run(const RunOptions& options) {
  const Stopwatch clock;
  catch_stop_signals();
  const Program program{.operations = study_operations(), .release = release_key()};
  MpiUse mpi = MpiUse::kDetect;
  if (options.mpi) mpi = MpiUse::kAlways;
  if (options.no_mpi) mpi = MpiUse::kNever;
  return run_on_cluster(detect_launch(mpi), options.threads, program, [&](Cluster& cluster) {
    return report_errors([&] { return lead(options, clock, cluster); });
  });
}

}  // namespace

Command run_command() {
  return command("run", "Run or resume a job, alone or under mpirun, and print its table",
                 run_options, run);
}

}  // namespace ordq::cli
