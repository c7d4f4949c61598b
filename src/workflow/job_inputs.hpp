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
  /// Checks those too, as `SampleFiles::check` does, and reads any imported estimates.
  bool read_sample_files(const ResultStore& saved, Runner* ranks);

  [[nodiscard]] bool has_sample_files() const;
  /// Those of the sample files that `saved` lacks.
  [[nodiscard]] std::vector<Entry> new_summaries(const ResultStore& saved) const;
  [[nodiscard]] const std::vector<StudyInputs>& each() const { return inputs_; }
  [[nodiscard]] const CarryOn& carry_on() const { return carry_on_; }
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
  std::vector<Notices> notices_;
};

}  // namespace ordq
