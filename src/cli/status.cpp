#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/summaries.hpp"
#include "store/output.hpp"
#include "store/result.hpp"

namespace ordq::cli {
namespace {

namespace fs = std::filesystem;

/// Whether the result file is that of the study as it was last run.
bool holds(const std::string& path, const Study& study) {
  try {
    const Result result(path);
    return result.record().text("study/job") == to_toml(study.job) &&
           result.record().text("study/data_hash") == study.outline.hash.hex();
  } catch (const InputError&) {
    return false;
  }
}

void print_from_journal(const OutputPaths& paths, const Journal& journal, const Study& study) {
  const Plan plan(study, journal, Plan::OldFailures::kKeep);
  const Tally tally = tally_of(study, plan);
  std::string state = "unfinished; the same `ordq run` command carries on";
  if (const std::optional<std::string> holder = Lock::holder(paths.lock)) {
    state = fmt::format("running, as {}", *holder);
  } else if (plan.done() && holds(paths.result, study)) {
    state = "finished";
  }
  fmt::print("{}: {}\n\n{}{}", study.job.name, state, progress_summary(study, tally),
             failure_list(tally.failures, kAllFailures));
}

void print_from_result(const Result& result) {
  const int trials = count_of(result.record().texts("validation/failure"));
  fmt::print(
      "{}: finished, with {} done and none left\nThere is no journal of this release, so a new run "
      "starts afresh.\n{}",
      result.name(), counted(trials, "trial"), failure_list(result.failures(), kAllFailures));
}

}  // namespace

int status(const std::string& output) {
  const OutputPaths paths(output);
  std::error_code ignored;
  if (fs::exists(paths.journal, ignored)) {
    const Journal journal(paths.journal, Journal::Mode::kRead);
    if (const std::optional<Study> study = study_in(journal)) {
      print_from_journal(paths, journal, *study);
      return kDone;
    }
  }
  if (const std::optional<std::string> holder = Lock::holder(paths.lock)) {
    fmt::print("{}: running, as {}, and still reading its data\n", output, *holder);
  } else if (fs::exists(paths.result, ignored)) {
    print_from_result(Result(paths.result));
  } else {
    throw InputError("no work is saved for this output", {.file = output},
                     "give the path that `ordq run` got with `-o`");
  }
  return kDone;
}

}  // namespace ordq::cli
