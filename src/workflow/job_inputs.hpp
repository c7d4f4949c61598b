#pragma once

#include "core/status.hpp"
#include "workflow/sample_files.hpp"
#include "workflow/study_tasks.hpp"

namespace ordq {

/// What rank 0 reads for a run.
class JobInputs {
 public:
  /// Is told how far the reading has come, and says whether to go on.
  using CarryOn = std::function<bool(const Status& status)>;
  JobInputs(JobFile job, int threads, CarryOn carry_on);

  // These return false if they were stopped.

  /// Reads and checks all but the bulk of the sample files.
  bool read_datasets();
  /// Reads those too, into spools at `spool_path` unless that is empty, and any imported estimates.
  bool read_sample_files(const std::string& spool_path);

  [[nodiscard]] const std::vector<StudyInputs>& each() const { return inputs_; }
  [[nodiscard]] Studies studies() const;
  /// They are held back until nothing can be refused, so that an error stands alone.
  [[nodiscard]] Notices notices() const;

 private:
  void read_dataset(int number);

  JobFile job_;  ///< Its encoders are pinned as the data sets are read.
  int threads_;
  CarryOn carry_on_;
  // By data set.
  std::vector<StudyInputs> inputs_;
  std::vector<std::unique_ptr<SampleFiles>> files_;
  std::vector<Notices> notices_;
};

}  // namespace ordq
