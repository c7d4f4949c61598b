#pragma once

#include "cli/supervision.hpp"
#include "experiment/sample_files.hpp"

namespace ordq::cli {

/// What rank 0 reads for a run.
class Inputs {
 public:
  /// Reads and checks all but the bulk of the sample files. It keeps a reference to the job.
  explicit Inputs(const Job& job);

  /// Reads those too, into a spool at `spool_path` unless that is empty.
  /// False if a signal or the deadline stopped it.
  bool read_sample_files(const std::string& spool_path, const Cluster& cluster,
                         const Deadline& deadline);

  [[nodiscard]] const std::shared_ptr<const Dataset>& data() const { return data_; }
  [[nodiscard]] const std::shared_ptr<const Study>& study() const { return study_; }
  [[nodiscard]] const Spool* spool() const { return spool_.get(); }
  /// Held back until nothing can be refused, so that an error stands alone.
  Notices& notices() { return notices_; }

 private:
  Notices notices_;
  std::shared_ptr<const Dataset> data_;
  SampleFiles files_;
  std::shared_ptr<const Study> study_;
  std::unique_ptr<Spool> spool_;
};

}  // namespace ordq::cli
