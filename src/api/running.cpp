#include "api/running.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/status.hpp"
#include "data/paths.hpp"
#include "store/output.hpp"
#include "store/result_builder.hpp"

namespace ordq::api {
namespace {

constexpr double kSecondsBetweenForecasts = 0.25;

void protect_inputs(const RunRequest& request, const Job& job) {
  Names inputs{request.job};
  const DataSpec& data = job.data;
  for (const auto& [key, path] :
       {std::pair("path", data.path), std::pair("validation_path", data.validation_path),
        std::pair("test_path", data.test_path)}) {
    if (!path.empty())
      inputs.push_back(locate(path, data.folder, job.places.of(std::string("data.") + key)));
  }
  for (const std::string& input : inputs) {
    if (std::error_code ignored; !std::filesystem::equivalent(input, request.output, ignored))
      continue;
    throw InputError("the output is one of the run's inputs", {.file = request.output},
                     "choose another output with `-o`");
  }
}

/// The share done counts this run's work only, and never falls when the forecast grows.
void update(Status& status, const Plans& plans, double busy_seconds, double elapsed) {
  const double left = seconds_left(plans);
  status.phase = progress_of(plans).phase();
  if (busy_seconds == 0) return;
  status.share_done = std::max(status.share_done.value_or(0), busy_seconds / (busy_seconds + left));
  status.seconds_left = left * elapsed / busy_seconds;
}

void work_through(const Plans& plans, TaskGraph& graph, const Output& output, RunHost& host) {
  Scheduler scheduler(graph, host.start_work());
  const Stopwatch watch;
  Status status{.phase = "", .share_done = 0};
  for (Stopwatch since_forecast; !graph.done() && !host.stops(); scheduler.collect()) {
    output.require_lock();
    scheduler.dispatch();
    if (!status.phase.empty() && since_forecast.seconds() < kSecondsBetweenForecasts) continue;
    update(status, plans, scheduler.busy_seconds(), watch.seconds());
    host.show(status);
    since_forecast.lap();
  }
  // An orderly stop would promise that the same command carries on.
  if (!graph.done() && output.has_lost_journal())
    throw std::runtime_error("the run was stopped before its end");
  host.end_work(scheduler, graph.done());
}

std::optional<RunOutcome> complete(const RunRequest& request, JobInputs& inputs, Output& output,
                                   RunHost& host) {
  if (inputs.studies().first_job().samples.in_files() && !request.overwrite)
    require_same_study(output.paths(), inputs.studies());
  if (!inputs.read_sample_files(output.paths().spool)) return std::nullopt;
  Notices notices = inputs.notices();
  Journal& journal = output.open_journal(inputs.studies(), request.overwrite, notices);
  TaskGraph graph(journal);
  const Plans plans = plan_studies(inputs.each(), graph);
  host.announce(inputs.studies(), notices, progress_of(plans));
  if (!graph.done()) work_through(plans, graph, output, host);
  if (!graph.done()) {
    journal.sync();
    return std::nullopt;
  }
  return RunOutcome{
      .results = output.write_results(inputs.studies(), build_results(plans, host.software())),
      .progress = progress_of(plans)};
}

}  // namespace

JobInputs inputs_of(const JobFile& job, RunHost& host) {
  return {job, host.threads(), [&host](const Status& status) {
            host.show(status);
            return !host.stops();
          }};
}

std::optional<RunOutcome> run_job(const RunRequest& request, RunHost& host) {
  const JobFile job = request.text.empty()
                          ? read_job_file(request.job, request.overrides)
                          : read_job_text(request.text, request.job, request.overrides);
  if (request.output.empty()) throw InputError("the run has no output", {}, "add `-o OUT.h5`");
  for (const Job& study : job.jobs) protect_inputs(request, study);
  Output output(request.output);
  JobInputs inputs = inputs_of(job, host);
  if (!inputs.read_datasets()) return std::nullopt;
  try {
    return complete(request, inputs, output, host);
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    if (output.has_lost_journal()) {
      throw std::runtime_error(fmt::format(
          "{}\nhelp: the journal {} was removed during the run, so the work is lost; see that the "
          "folder exists, and run the same command again",
          error.what(), output.paths().journal));
    }
    throw std::runtime_error(fmt::format(
        "{}\nhelp: finished work is saved; once this is mended, the same command carries on",
        error.what()));
  }
}

}  // namespace ordq::api
