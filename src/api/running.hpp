#pragma once

// Running a study, as the command and Python both do it.

#include "engine/scheduler.hpp"
#include "store/output.hpp"
#include "workflow/job_inputs.hpp"

namespace ordq::api {

/// What a run needs of its front end. It is called on the thread that calls `run_job`, and what it
/// throws ends the run with its finished work saved.
class RunHost {
 public:
  virtual ~RunHost() = default;

  /// The threads that read the data files.
  [[nodiscard]] virtual int threads() const = 0;
  /// Whether the run should stop early.
  [[nodiscard]] virtual bool stops() const = 0;
  virtual void show(const Status& status) = 0;
  /// Is called once the input has passed all checks, and again if a plug-in turns out to import
  /// more. `saved` is what the journal holds.
  virtual void announce(const Studies& studies, const Notices& notices,
                        const ordq::Progress& saved) = 0;
  /// All ranks, to read sample files before the work starts; null if this is the only one.
  virtual Runner* ranks() { return nullptr; }
  /// These two enclose the work, if there is any.
  virtual Runner& start_work() = 0;
  virtual void end_work(Scheduler& scheduler, bool done) = 0;
  /// Names and versions for the result.
  [[nodiscard]] virtual std::map<std::string, std::string> software() const { return {}; }
  /// What it will print of the results. The journal keeps that for a rerun.
  [[nodiscard]] virtual std::string tables(const std::vector<Result>& /*results*/) const {
    return "";
  }
};

struct RunRequest {
  std::string job;  ///< Its path.
  std::string output;
  Names overrides{};
  bool overwrite = false;
  std::string text{};  ///< If set, the job's TOML, which is read as if it stood at that path.
};

struct RunOutcome : Conclusion {
  Notices notices{};  ///< Those that only the results could tell.
};

/// Runs the tasks that the journal lacks, and writes the result unless it is up to date. Empty if
/// the host stopped early. Throws InputError for bad input.
std::optional<RunOutcome> run_job(const RunRequest& request, RunHost& host);

/// The inputs of a job, not yet read. They keep references to both arguments.
JobInputs inputs_of(const JobFile& job, RunHost& host);

}  // namespace ordq::api
