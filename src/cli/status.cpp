#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/flags.hpp"
#include "cli/summaries.hpp"
#include "store/output.hpp"
#include "store/result_file.hpp"

namespace ordq::cli {
namespace {

namespace fs = std::filesystem;

/// Whether the result file is that of the studies as they were last run.
bool holds(const std::string& path, const Studies& studies) {
  try {
    return std::ranges::equal(
        read_result_file(path).results, studies.all, [](const Result& result, const auto& study) {
          return result.record().text("study/job") == to_toml(study->job) &&
                 result.record().text("study/data_hash") == study->info.hash.hex();
        });
  } catch (const InputError&) {
    return false;
  }
}

void print_from_journal(const OutputPaths& paths, Journal& journal, const Studies& studies) {
  TaskGraph graph(journal, TaskGraph::OldFailures::kKeep);
  const Progress progress = progress_of(
      plan_studies(column_of<std::vector<StudyInputs>>(
                       studies.all, [](const auto& own) { return StudyInputs{.study = own}; }),
                   graph));
  std::string state = "unfinished; the same `ordq run` command carries on";
  if (const std::optional<std::string> holder = Lock::holder(paths.lock)) {
    state = fmt::format("running, as {}", *holder);
  } else if (graph.done() && holds(paths.result, studies)) {
    state = "finished";
  }
  fmt::print("{}: {}\n\n{}{}", studies.name, state, progress_summary(progress),
             failure_list(progress.failures, kAllFailures));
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
  if (fs::exists(paths.journal, ignored)) {
    Journal journal(paths.journal, Journal::Mode::kRead);
    if (const std::optional<Studies> studies = studies_in(journal)) {
      print_from_journal(paths, journal, *studies);
      return kDone;
    }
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
  return command("status", "Say what is done, what is left and what failed", status_arguments,
                 status);
}

}  // namespace ordq::cli
