#include "api/running.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <numeric>

#include "core/status.hpp"
#include "data/paths.hpp"
#include "plugin/inspector.hpp"
#include "store/provenance.hpp"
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
  if (busy_seconds == 0) return;
  status.share_done = std::max(status.share_done.value_or(0), busy_seconds / (busy_seconds + left));
  status.seconds_left = left * elapsed / busy_seconds;
}

Key key_of_inputs(const Record& origin, const JobInputs& inputs) {
  Key key = Key().with(pack(origin));
  for (const StudyInputs& own : inputs.each()) key = key.with(to_bytes(*own.imports));
  return key;
}

std::string advice_after_failure(const Output& output) {
  if (!output.has_lost_journal())
    return "finished work is saved; once this is mended, the same command carries on";
  return fmt::format(
      "the journal {} was removed during the run, so the work is lost; see that the folder "
      "exists, and run the same command again",
      output.paths().journal);
}

/// A job on its output. It starts again whenever a plug-in turns out to import a module that its
/// revision lacks, since that changes the keys of the plug-in's tasks.
class Run {
 public:
  Run(const RunRequest& request, RunHost& host) : request_(request), host_(host) {}

  std::optional<RunOutcome> complete() {
    while (true) {
      imports_more_ = false;
      try {
        std::optional<RunOutcome> outcome = attempt();
        if (outcome) outcome->notices = differences_of_estimates(request_.job, request_.output);
        if (!imports_more_ || host_.stops()) return outcome;
      } catch (const std::runtime_error& error) {
        if (!late_.learn_from(error.what())) throw;
      }
    }
  }

 private:
  std::optional<RunOutcome> attempt() {
    const JobFile job =
        request_.text.empty()
            ? read_job_file(request_.job, request_.overrides, &late_)
            : read_job_text(request_.text, request_.job, request_.overrides, &late_);
    if (request_.output.empty()) throw InputError("the run has no output", {}, "add `-o OUT.h5`");
    for (const Job& study : job.jobs) protect_inputs(request_, study);
    Output& output = output_ ? *output_ : output_.emplace(request_.output);
    JobInputs inputs = inputs_of(job, host_);
    if (!inputs.read_datasets()) return std::nullopt;
    try {
      return run_studies(job, inputs, output);
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(
          fmt::format("{}\nhelp: {}", error.what(), advice_after_failure(output)));
    }
  }

  /// What a stopped run has learnt of the files is saved for the next.
  bool read_sample_files(JobInputs& inputs, const OutputPaths& paths) {
    if (!inputs.has_sample_files()) return inputs.read_sample_files(MemoryStore(), nullptr);
    if (request_.overwrite) return inputs.read_sample_files(MemoryStore(), host_.ranks());
    require_same_study(paths, inputs.studies());
    if (inputs.read_sample_files(*saved_work(paths), host_.ranks())) return true;
    Journal journal(paths.journal, Journal::Mode::kAppend);
    journal.append(inputs.new_summaries(journal));
    return false;
  }

  std::optional<RunOutcome> run_studies(const JobFile& job, JobInputs& inputs, Output& output) {
    if (!read_sample_files(inputs, output.paths())) return std::nullopt;
    const Studies studies = inputs.studies();
    Notices notices = inputs.notices();
    std::ranges::move(differences_of_run(job, request_.job, studies, output.paths().result),
                      std::back_inserter(notices));
    if (!late_.reports().empty())
      notices.push_back(
          note("a plug-in imports a module that its source does not name, so the run has started "
               "again with that"));
    Journal& journal = output.open_journal(studies, request_.overwrite, notices);
    journal.append(inputs.new_summaries(journal));
    output.note_job_folder(studies.first_job().data.folder);
    Record origin = origin_of(job, studies);
    const Key inputs_key = key_of_inputs(origin, inputs);
    // The journal now has these studies, so a conclusion that is still its last record is theirs.
    if (const std::optional<Conclusion> last = conclusion_at(output.paths());
        last && last->inputs == inputs_key && last->progress.failures.empty() &&
        !request_.overwrite && runner_ == nullptr) {
      host_.announce(studies, notices, last->progress);
      return RunOutcome{*last};
    }
    TaskGraph graph(journal);
    const Plans plans = plan_studies(inputs.each(), graph);
    host_.announce(studies, notices, progress_of(plans));
    if (!graph.done() || runner_ != nullptr) work_through(plans, graph, output);
    if (!graph.done() || imports_more_) {
      journal.sync();
      return std::nullopt;
    }
    const std::vector<Result> results =
        output.write_results(studies, build_results(plans, host_.software()), std::move(origin));
    Conclusion conclusion{
        .inputs = inputs_key,
        .name = studies.name,
        .progress = progress_of(plans),
        .has_test_errors = std::ranges::all_of(results, &Result::has_test_errors)};
    if (count_of(conclusion.progress.failures) < conclusion.progress.validated.total)
      conclusion.tables = host_.tables(results);
    output.conclude(conclusion);
    return RunOutcome{std::move(conclusion)};
  }

  void learn_late_imports(const ordq::Progress& progress) {
    for (const std::string& failure : progress.failures)
      imports_more_ = late_.learn_from(failure) || imports_more_;
  }

  void work_through(const Plans& plans, TaskGraph& graph, Output& output) {
    if (runner_ == nullptr) runner_ = &host_.start_work();
    const std::vector<int> threads = runner_->threads_per_rank();
    Scheduler scheduler(graph, *runner_);
    const Stopwatch watch;
    Status status{.phase = "", .share_done = 0};
    // `ordq status` reads the forecast from the journal, which must not fill up with them.
    double busy_at_note = 0;
    double next_note = 0;
    const auto forecast = [&] {
      update(status, plans, scheduler.busy_seconds(), watch.seconds());
      if (watch.seconds() < next_note || scheduler.busy_seconds() == busy_at_note) return;
      busy_at_note = scheduler.busy_seconds();
      next_note = watch.seconds() + std::clamp(watch.seconds() / 20, 0.5, 30.0);
      output.note_forecast(status.seconds_left.value_or(0),
                           std::reduce(threads.begin(), threads.end()));
    };
    for (Stopwatch since_forecast; !graph.done() && !host_.stops() && !imports_more_;
         scheduler.collect()) {
      output.require_lock();
      scheduler.dispatch();
      if (!status.phase.empty() && since_forecast.seconds() < kSecondsBetweenForecasts) continue;
      const ordq::Progress progress = progress_of(plans);
      learn_late_imports(progress);
      status.phase = progress.phase();
      forecast();
      host_.show(status);
      since_forecast.lap();
    }
    learn_late_imports(progress_of(plans));
    while (imports_more_ && scheduler.has_running_tasks() && !host_.stops()) scheduler.collect();
    if (imports_more_ && !host_.stops()) return;
    // An orderly stop would promise that the same command carries on.
    if (!graph.done() && output.has_lost_journal())
      throw std::runtime_error("the run was stopped before its end");
    next_note = 0;
    if (!graph.done()) forecast();
    host_.end_work(scheduler, graph.done() && !imports_more_);
  }

  const RunRequest& request_;
  RunHost& host_;
  std::optional<Output> output_;
  Runner* runner_ = nullptr;  ///< Once the work has started.
  LateImports late_;
  bool imports_more_ = false;
};

}  // namespace

JobInputs inputs_of(const JobFile& job, RunHost& host) {
  return {job, host.threads(), [&host](const Status& status) {
            host.show(status);
            return !host.stops();
          }};
}

std::optional<RunOutcome> run_job(const RunRequest& request, RunHost& host) {
  return Run(request, host).complete();
}

}  // namespace ordq::api
