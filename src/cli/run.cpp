#include <fmt/format.h>

#include <filesystem>

#include "cli/cluster_host.hpp"
#include "cli/commands.hpp"
#include "cli/summaries.hpp"
#include "cli/time_limit.hpp"
#include "cluster/signals.hpp"
#include "core/console.hpp"
#include "report/tables.hpp"
#include "store/output.hpp"

namespace ordq::cli {
namespace {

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

}  // namespace

int run(const RunOptions& options) {
  const Stopwatch clock;
  catch_stop_signals();
  const Program program{.operations = study_operations(), .release = release_key()};
  return run_on_cluster(detect_launch(options.mpi), options.threads, program,
                        [&](Cluster& cluster) {
                          return report_errors([&] { return lead(options, clock, cluster); });
                        });
}

}  // namespace ordq::cli
