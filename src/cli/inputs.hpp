#pragma once

#include "cli/supervision.hpp"
#include "workflow/sample_files.hpp"

namespace ordq::cli {

/// What rank 0 reads for a run. It keeps references to its arguments.
class Inputs {
 public:
  Inputs(const JobFile& job, const Cluster& cluster, const Deadline& deadline);

  // These return false if a signal or the deadline stopped them.

  /// Reads and checks all but the bulk of the sample files.
  bool read_datasets();
  /// Reads those too, into spools at `spool_path` unless that is empty.
  bool read_sample_files(const std::string& spool_path);

  [[nodiscard]] const std::vector<StudyInputs>& each() const { return inputs_; }
  [[nodiscard]] Studies studies() const;
  /// They are held back until nothing can be refused, so that an error stands alone.
  [[nodiscard]] Notices notices() const;

 private:
  void read_dataset(int number);
  /// Runs work that asks its argument, with the share that is done, whether to carry on.
  bool stoppable(std::string_view phase,
                 const std::function<bool(const std::function<bool(double)>&)>& work) const;

  const JobFile& job_;
  const Cluster& cluster_;
  const Deadline& deadline_;
  // By data set.
  std::vector<StudyInputs> inputs_;
  std::vector<std::unique_ptr<SampleFiles>> files_;
  std::vector<Notices> notices_;
};

}  // namespace ordq::cli
