#include <fmt/format.h>

#include <csignal>
#include <filesystem>
#include <regex>

#include "api/running.hpp"
#include "cli/flags.hpp"
#include "cli/status_line.hpp"
#include "cli/summaries.hpp"
#include "cluster/cluster.hpp"
#include "cluster/signals.hpp"
#include "core/environment.hpp"
#include "report/tables.hpp"
#include "store/provenance.hpp"
#include "store/result_file.hpp"

namespace ordq::cli {
namespace {

struct RunOptions {
  std::string job;
  std::string output;
  Names overrides;
  int threads = 0;
  std::string time_limit;
  bool dry_run = false;
  bool pilot = false;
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
      {.name = "pilot",
       .field = &options.pilot,
       .help = "A dry run that also times a few tasks, predicts the CPU time and how many ranks "
               "pay, and prints an sbatch command"},
      {.name = "overwrite",
       .field = &options.overwrite,
       .help = "Replace the output even if it holds a different study, or is no result at all"},
      {.name = "mpi", .field = &options.mpi, .help = "Start MPI, even if no launcher is detected"},
      {.name = "no_mpi",
       .field = &options.no_mpi,
       .help = "Run alone, even if a launcher is detected",
       .excludes = {"mpi"}}};
}

/// A run on all ranks, which reports on standard error, and stops on a signal or at its time limit.
class ClusterHost final : public api::RunHost {
 public:
  /// The limit is in seconds of `clock`.
  ClusterHost(Cluster& cluster, const Stopwatch& clock, double limit)
      : cluster_(cluster), clock_(clock), limit_(limit) {}

  [[nodiscard]] int threads() const override { return cluster_.threads_per_rank().front(); }
  [[nodiscard]] bool stops() const override {
    return cluster_.signal() != 0 || clock_.seconds() >= limit_;
  }

  void show(const Status& status) override {
    if (working_) return line_.show(status);
    line_.monitor()(status);
  }

  void announce(const Studies& studies, const Notices& notices, const Progress& saved) override {
    line_.clear();
    print_message("{}", study_summary(studies));
    print(notices);
    if (const std::optional<std::string> advice = binding_advice(cluster_.placements()))
      print({note(*advice)});
    if (saved.fits.done == 0) return;
    print_message("resuming: the journal has {} of {} and {} of {}\n",
                  fmt::group_digits(saved.fits.done), counted(saved.fits.total, "fit"),
                  fmt::group_digits(saved.validated.done), counted(saved.validated.total, "trial"));
  }

  Runner* ranks() override {
    if (cluster_.placements().size() == 1) return nullptr;
    cluster_.start_threads(release_key());
    return &cluster_;
  }

  Runner& start_work() override {
    cluster_.start_threads(release_key());
    working_.emplace();
    return cluster_;
  }

  void end_work(Scheduler& scheduler, bool done) override {
    line_.clear();
    if (!done) {
      announce_stop();
      const double grace = cluster_.signal() == SIGTERM ? kGraceAfterSigterm : kGrace;
      for (const Stopwatch watch; scheduler.has_running_tasks() && watch.seconds() < grace;)
        scheduler.collect();
    }
    const double seconds = working_.value_or(clock_).seconds();
    const std::vector<int> threads = cluster_.threads_per_rank();
    const int workers = std::reduce(threads.begin(), threads.end());
    print_message("{} in {}; {} on {}, {:.0f}% busy\n",
                  counted(scheduler.finished_bundles(), "task"), duration_text(seconds),
                  counted(workers, "worker thread"), counted(count_of(threads), "rank"),
                  100 * scheduler.busy_seconds() / (workers * seconds));
    cluster_.release();
  }

  [[nodiscard]] std::map<std::string, std::string> software() const override {
    if (const std::optional<std::string> library = mpi_version()) return {{"MPI", *library}};
    return {};
  }

  [[nodiscard]] std::string tables(const std::vector<Result>& results) const override {
    const bool tested = std::ranges::all_of(results, &Result::has_test_errors);
    return text_tables(compare_all(results, {}, tested ? usual_rows(results) : RowKind::kTrials));
  }

  void clear_status() { line_.clear(); }
  /// Says why the run has stopped early, unless that was said.
  void announce_stop() {
    line_.clear();
    if (std::exchange(announced_stop_, true)) return;
    print_message("stopping early on {}: finished work is saved, and the same command carries on\n",
                  cluster_.signal() != 0 ? signal_name(cluster_.signal()) : "the time limit");
  }

 private:
  // The seconds that running tasks get to end. Open MPI 5 sends SIGKILL 0.25 s after SIGTERM, and
  // by then the journal should be synced and the lock removed.
  static constexpr double kGrace = 2;
  static constexpr double kGraceAfterSigterm = 0.05;

  Cluster& cluster_;
  Stopwatch clock_;
  double limit_;
  StatusLine line_;
  std::optional<Stopwatch> working_;
  bool announced_stop_ = false;
};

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

/// Those of slurm/study.sbatch.
Names batch_arguments(const RunOptions& options) {
  namespace fs = std::filesystem;
  Names words{options.job, options.output};
  if (options.output.empty()) words.back() = fs::path(options.job).stem().string() + ".h5";
  for (const std::string& setting : options.overrides) words.push_back("--set=" + setting);
  return words;
}

int dry_run(const RunOptions& options, ClusterHost& host) {
  constexpr double kSecondsToLaunch = 1;
  const Stopwatch watch;
  const JobFile job = read_job_file(options.job, options.overrides);
  JobInputs inputs = api::inputs_of(job, host);
  if (!inputs.read_datasets()) return kStoppedEarly;
  const double reading = watch.seconds();
  const OutputPaths paths(options.output);
  if (!options.output.empty() && !options.overwrite) require_same_study(paths, inputs.studies());
  const std::unique_ptr<ResultStore> store = saved_work(paths);
  if (!inputs.read_sample_files(*store, inputs.has_sample_files() ? host.ranks() : nullptr))
    return kStoppedEarly;
  TaskGraph graph(*store);
  const Plans plans = plan_studies(inputs.each(), graph);
  std::optional<WorkEstimate> work;
  if (options.pilot) work = time_pilot(inputs.each(), plans, inputs.carry_on());
  if (options.pilot && !work) return kStoppedEarly;
  host.clear_status();
  print(inputs.notices());
  print(differences_of_run(job, options.job, inputs.studies(), options.output));
  const ResourceEstimate resources = estimate_resources(inputs.each(), plans, host.threads());
  if (!work && resources.python_bytes > 0)
    print(
        {note("the Python workers are measured before any work; `--pilot` measures them at work")});
  fmt::print("{}\n{}\n{}", study_summary(inputs.studies()), progress_summary(progress_of(plans)),
             resource_summary(resources, host.threads()));
  if (!work) return kDone;
  work->seconds += reading;
  work->serial_seconds += reading + kSecondsToLaunch;
  const Allocation allocation = allocation_for(*work, host.threads());
  fmt::print("{}", pilot_summary(*work, allocation,
                                 estimate_resources(inputs.each(), plans, allocation.threads),
                                 batch_arguments(options)));
  return kDone;
}

int full_run(const RunOptions& options, ClusterHost& host) {
  const std::optional<api::RunOutcome> outcome = api::run_job({.job = options.job,
                                                               .output = options.output,
                                                               .overrides = options.overrides,
                                                               .overwrite = options.overwrite},
                                                              host);
  if (!outcome) return kStoppedEarly;
  print(outcome->notices);
  const Progress& progress = outcome->progress;
  const std::string failures = failure_list(progress.failures, 5);
  if (count_of(progress.failures) == progress.validated.total) {
    print_message("error: every trial failed{}", failures);
    return kFailed;
  }
  if (!failures.empty()) print_message("warning: {}", failures.substr(1));
  if (!outcome->has_test_errors)
    print_message("note: without test prevalences there are no test errors\n");
  // A run from Python leaves no tables.
  fmt::print("{}", outcome->tables.empty() ? host.tables(read_result_file(options.output).results)
                                           : outcome->tables);
  return kDone;
}

int lead(const RunOptions& options, const Stopwatch& clock, Cluster& cluster) {
  ClusterHost host(cluster, clock, parse_time_limit(options.time_limit));
  const int status =
      options.dry_run || options.pilot ? dry_run(options, host) : full_run(options, host);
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
