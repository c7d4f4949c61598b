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
  if (options.output.empty()) throw InputError("the run has no output", {}, "add `-o OUT.h5`");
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

int dry_run(const RunOptions& options, const Job& job, const Cluster& cluster,
            const Deadline& deadline) {
  Inputs inputs(job);
  const OutputPaths paths(options.output);
  if (!options.output.empty() && !options.overwrite) require_same_study(paths, *inputs.study());
  if (!inputs.read_sample_files("", cluster, deadline)) return kStoppedEarly;
  const Study& study = *inputs.study();
  std::unique_ptr<Ledger> ledger = std::make_unique<MemoryLedger>();
  if (std::error_code ignored; !options.output.empty() && fs::exists(paths.journal, ignored)) {
    ledger = std::make_unique<Journal>(paths.journal, Journal::Mode::kRead);
  }
  const Plan plan(study, *ledger);
  const int threads = cluster.threads_per_rank().front();
  print(inputs.notices());
  fmt::print(
      "{}\n{}\n{}", study_summary(study), progress_summary(study, tally_of(study, plan)),
      demand_summary(estimate_demand(study, plan, inputs.data()->rows.values.cols(), threads),
                     threads));
  return kDone;
}

/// Does what the journal lacks, and if that was all, writes the result and prints its tables.
int complete(const Inputs& inputs, Journal& journal, const Output& output, Cluster& cluster,
             const Deadline& deadline) {
  const Study& study = *inputs.study();
  Plan plan(study, journal);
  const Tally before = tally_of(study, plan);
  if (before.fits.done > 0) {
    fmt::print(stderr, "resuming: the journal has {} of {} and {} of {}\n",
               fmt::group_digits(before.fits.done), counted(before.fits.total, "fit"),
               fmt::group_digits(before.validated.done), counted(before.validated.total, "trial"));
  }
  if (!plan.done()) {
    cluster.share(inputs.study(), inputs.data());
    supervise(study, plan, journal, inputs.spool(), cluster, output, deadline);
    cluster.release();
  }
  if (!plan.done()) {
    journal.sync();
    return kStoppedEarly;
  }

  std::vector<Result> results;
  results.push_back(
      output.write_result(build_result(study, plan, journal, {{"MPI", World::library_version()}})));
  const Tally after = tally_of(study, plan);
  const std::string failures = failure_list(after.failures, 5);
  if (count_of(after.failures) == after.validated.total) {
    fmt::print(stderr, "error: every trial failed{}", failures);
    return kFailed;
  }
  if (!failures.empty()) fmt::print(stderr, "warning: {}", failures.substr(1));
  const bool tested = results.front().has_test_errors();
  if (!tested) fmt::print(stderr, "note: without test prevalences there are no test errors\n");
  fmt::print("{}",
             text_tables(compare_all(results, {}, tested ? RowKind::kMethods : RowKind::kTrials)));
  return kDone;
}

int lead(const RunOptions& options, const Stopwatch& clock, Cluster& cluster) {
  const Deadline deadline{.clock = clock, .seconds = parse_time_limit(options.time_limit)};
  const Job job = read_job(options.job, options.overrides);
  if (options.dry_run) return dry_run(options, job, cluster, deadline);
  protect_inputs(options, job);
  Output output(options.output);
  Inputs inputs(job);

  try {
    if (job.samples.in_files() && !options.overwrite)
      require_same_study(output.paths(), *inputs.study());
    if (!inputs.read_sample_files(output.paths().spool, cluster, deadline)) return kStoppedEarly;
    Journal& journal = output.open_journal(*inputs.study(), options.overwrite, inputs.notices());
    if (const std::optional<std::string> advice = binding_advice(cluster.placements()))
      inputs.notices().push_back(*advice);
    fmt::print(stderr, "{}", study_summary(*inputs.study()));
    print(inputs.notices());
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
  return run_on_cluster(detect_launch(), options.threads, [&](Cluster& cluster) {
    return report_errors([&] { return lead(options, clock, cluster); });
  });
}

}  // namespace ordq::cli
