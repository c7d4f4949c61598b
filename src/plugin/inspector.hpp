#pragma once

#include "plugin/plugin.hpp"

namespace ordq {

/// Reads and imports the plug-ins of a job, on rank 0. It starts Python only for the first one.
class Inspector {
 public:
  /// `folder` is that of the job.
  explicit Inspector(std::string folder) : folder_(std::move(folder)) {}

  struct Findings {
    Plugin plugin;  ///< With its revision, its modules, its own choice of input and any fault.
    std::optional<Names> keywords{};  ///< Those of its constructor, unless it takes any.
  };
  /// `values` are all that the job gives the constructor. Throws InputError, at `place` unless the
  /// fault lies in the plug-in's file.
  const Findings& inspect(const Plugin& plugin, const Names& values, const Place& place);

 private:
  Record gather(const Plugin& plugin, const Names& values, const Place& place);
  PythonWorker& worker_with(const Record& modules);

  std::string folder_;
  std::map<Bytes, std::unique_ptr<PythonWorker>> workers_;
  std::map<std::pair<Bytes, Names>, Findings> known_;
};

}  // namespace ordq
