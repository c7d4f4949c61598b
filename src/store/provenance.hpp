#pragma once

// What a result rests on, and how a later run differs from it.

#include "store/result.hpp"
#include "workflow/study.hpp"

namespace ordq {

struct Provenance {
  using Facts = std::map<std::string, std::string>;

  std::string job{};
  Facts data{};       ///< The hash of each data set.
  Facts files{};      ///< The hash of each source file.
  Facts software{};   ///< The versions of ordq and of the plug-ins' packages.
  Facts estimates{};  ///< The hash of each row's test estimates; empty until they are known.

  /// Of a result file, from its `ResultFile::origin` and its results.
  static Provenance of(const Record& origin, std::span<const Result> results);
  /// As the file beside an exported job holds it.
  [[nodiscard]] std::string to_toml() const;
};

/// `job.provenance.toml` for `job.toml`.
std::string provenance_path(const std::string& job_path);

/// The datasets of a result file that belong to the whole job: `study/job`, `source` and
/// `packages`.
Record origin_of(const JobFile& job, const Studies& studies);
/// The same, copied from a file's record.
Record origin_in(const Record& file);

/// How a run that is about to start differs from the result that its job was exported from, from
/// the revisions that the job names, and from the result at `output`, if there is one.
Notices differences_of_run(const JobFile& job, const std::string& job_path, const Studies& studies,
                           const std::string& output);

/// Whether an exported job has given its recorded estimates again. Empty for any other job.
Notices differences_of_estimates(const std::string& job_path, const std::string& output);

}  // namespace ordq
