#include <fmt/format.h>

#include <filesystem>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "cli/summaries.hpp"
#include "cli/time_limit.hpp"
#include "cluster/signals.hpp"
#include "data/paths.hpp"
#include "report/tables.hpp"
#include "store/result_builder.hpp"

namespace ordq::cli {
namespace {

namespace fs = std::filesystem;

void protect_inputs(const RunOptions& options, const Job& job) {
  Names inputs{options.job};
  const DataSpec& data = job.data;
  for (const auto& [key, path] :
       {std::pair("path", data.path), std::pair("validation_path", data.validation_path),
        std::pair("test_path", data.test_path)}) {
    if (!path.empty())
      inputs.push_back(locate(path, data.folder, job.places.of(std::string("data.") + key)));
  }
  for (const std::string& input : inputs) {
    if (std::error_code ignored; !fs::equivalent(input, options.output, ignored)) continue;
    throw InputError("the output is one of the run's inputs", {.file = options.output},
                     "choose another output with `-o`");
  }
}

int dry_run(const RunOptions& options, Inputs& inputs, int threads) {
  if (!inputs.read_datasets()) return kStoppedEarly;
  const OutputPaths paths(options.output);
  if (!options.output.empty() && !options.overwrite) require_same_study(paths, inputs.studies());
  if (!inputs.read_sample_files("")) return kStoppedEarly;
  std::unique_ptr<ResultStore> store = std::make_unique<MemoryStore>();
  if (std::error_code ignored; !options.output.empty() && fs::exists(paths.journal, ignored)) {
    store = std::make_unique<Journal>(paths.journal, Journal::Mode::kRead);
  }
  TaskGraph graph(*store);
  const Plans plans = plan_studies(inputs.each(), graph);
  print(texts_of(inputs.notices()));
  fmt::print("{}\n{}\n{}", study_summary(inputs.studies()), progress_summary(progress_of(plans)),
             resource_summary(estimate_resources(inputs.each(), plans, threads), threads));
  return kDone;
}

int print_outcome(const std::vector<Result>& results, const Progress& progress) {
  const std::string failures = failure_list(progress.failures, 5);
  if (count_of(progress.failures) == progress.validated.total) {
    fmt::print(stderr, "error: every trial failed{}", failures);
    return kFailed;
  }
  if (!failures.empty()) fmt::print(stderr, "warning: {}", failures.substr(1));
  const bool tested = std::ranges::all_of(results, &Result::has_test_errors);
  if (!tested) fmt::print(stderr, "note: without test prevalences there are no test errors\n");
  fmt::print(
      "{}", text_tables(compare_all(results, {}, tested ? usual_rows(results) : RowKind::kTrials)));
  return kDone;
}

/// Does what the journal lacks, and if that was all, writes the result and prints its tables.
int complete(const Inputs& inputs, Journal& journal, const Output& output, Cluster& cluster,
             const Deadline& deadline) {
  TaskGraph graph(journal);
  const Plans plans = plan_studies(inputs.each(), graph);
  const Progress before = progress_of(plans);
  if (before.fits.done > 0) {
    fmt::print(stderr, "resuming: the journal has {} of {} and {} of {}\n",
               fmt::group_digits(before.fits.done), counted(before.fits.total, "fit"),
               fmt::group_digits(before.validated.done), counted(before.validated.total, "trial"));
  }
  if (!graph.done()) {
    cluster.start_threads(release_key());
    supervise(plans, graph, cluster, output, deadline);
    cluster.release();
  }
  if (!graph.done()) {
    journal.sync();
    return kStoppedEarly;
  }
  return print_outcome(
      output.write_results(inputs.studies(),
                           build_results(plans, {{"MPI", World::library_version()}})),
      progress_of(plans));
}

int lead(const RunOptions& options, const Stopwatch& clock, Cluster& cluster) {
  const Deadline deadline{.clock = clock, .seconds = parse_time_limit(options.time_limit)};
  const JobFile job = read_job_file(options.job, options.overrides);
  Inputs inputs(job, cluster, deadline);
  if (options.dry_run) return dry_run(options, inputs, cluster.threads_per_rank().front());
  if (options.output.empty()) throw InputError("the run has no output", {}, "add `-o OUT.h5`");
  for (const Job& own : job.jobs) protect_inputs(options, own);
  Output output(options.output);
  if (!inputs.read_datasets()) return kStoppedEarly;

  try {
    if (job.jobs.front().samples.in_files() && !options.overwrite)
      require_same_study(output.paths(), inputs.studies());
    if (!inputs.read_sample_files(output.paths().spool)) return kStoppedEarly;
    Notices notices = inputs.notices();
    Journal& journal = output.open_journal(inputs.studies(), options.overwrite, notices);
    if (const std::optional<std::string> advice = binding_advice(cluster.placements()))
      notices.emplace_back(*advice);
    fmt::print(stderr, "{}", study_summary(inputs.studies()));
    print(texts_of(notices));
    return complete(inputs, journal, output, cluster, deadline);
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format(
        "{}\nhelp: finished work is saved; once this is mended, the same command carries on",
        error.what()));
  }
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
