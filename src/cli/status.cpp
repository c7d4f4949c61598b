#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "cli/flags.hpp"
#include "cli/summaries.hpp"
#include "store/saved_run.hpp"

namespace ordq::cli {
namespace {

namespace fs = std::filesystem;

std::string time_left(const std::optional<Forecast>& forecast, bool is_running) {
  if (!forecast) return "time left: not known until a task has finished\n";
  const double since =
      is_running ? std::max(0.0, std::difftime(std::time(nullptr), forecast->made_at)) : 0;
  if (since > forecast->seconds_left + 1)
    return fmt::format("time left: not known; {} ago, about {} was expected\n",
                       duration_text(since), duration_text(forecast->seconds_left));
  return fmt::format("time left: about {} on {}\n",
                     duration_text(std::max(1.0, forecast->seconds_left - since)),
                     counted(forecast->threads, "thread"));
}

void print_progress(const std::string& name, const std::string& state, const Progress& progress) {
  fmt::print("{}: {}\n{}{}", name, state, progress_summary(progress),
             failure_list(progress.failures, kAllFailures));
}

void print_from_journal(const OutputPaths& paths, const SavedRun& run) {
  const Progress progress = run.progress();
  std::string state = "finished\n";
  if (const std::optional<std::string> holder = Lock::holder(paths.lock)) {
    state = fmt::format("running, as {}\n{}", *holder, time_left(run.forecast(), true));
  } else if (!run.is_finished()) {
    state = "unfinished; the same `ordq run` command carries on\n" +
            (progress.tested.complete() ? "" : time_left(run.forecast(), false));
  }
  print_progress(run.name(), state, progress);
}

void print_from_result(const ResultFile& file) {
  int trials = 0;
  Names failures;
  for (const Result& result : file.results) {
    trials += count_of(result.record().texts("validation/failure"));
    for (const std::string& failure : result.failures())
      failures.push_back((result.one_of_several() ? result.name() + ": " : "") + failure);
  }
  fmt::print(
      "{}: finished, with {} done and none left\nThere is no journal of this release, so a new run "
      "starts afresh.\n{}",
      file.name, counted(trials, "trial"), failure_list(failures, kAllFailures));
}

int status(const std::string& output) {
  const OutputPaths paths(output);
  std::error_code ignored;
  if (const std::optional<Conclusion> last = conclusion_at(paths);
      last && !Lock::holder(paths.lock)) {
    print_progress(last->name, "finished\n", last->progress);
    return kDone;
  }
  if (const std::unique_ptr<SavedRun> run = SavedRun::at(paths)) {
    print_from_journal(paths, *run);
    return kDone;
  }
  if (const std::optional<std::string> holder = Lock::holder(paths.lock)) {
    fmt::print("{}: running, as {}, and still reading its data\n", output, *holder);
  } else if (fs::exists(paths.result, ignored)) {
    const ResultFile file = read_result_file(paths.result);
    print(file.warnings);
    print_from_result(file);
  } else if (fs::exists(paths.journal, ignored)) {
    fmt::print(
        "{}: unfinished; this release of ordq has saved no work in its journal, so `ordq run` "
        "starts afresh\n",
        output);
  } else {
    throw InputError("no work is saved for this output", {.file = output},
                     "give the path that `ordq run` got with `-o`");
  }
  return kDone;
}

OptionTable status_arguments(std::string& output) {
  return {positional("OUT.h5", &output, "The output of `ordq run`")};
}

}  // namespace

Command status_command() {
  return command("status", "Say what is done, what failed, and how much work and time are left",
                 status_arguments, status);
}

}  // namespace ordq::cli
