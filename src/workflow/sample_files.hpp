#pragma once

// The samples that a job gives as files, and the prevalences that it lists.

#include "data/prevalences.hpp"
#include "engine/bundle.hpp"
#include "engine/result_store.hpp"
#include "workflow/sample_reader.hpp"
#include "workflow/sample_set.hpp"

namespace ordq {

/// Reads in two steps, so that all that is quick to check fails before the long reading starts.
class SampleFiles {
 public:
  /// Reads the prevalences, lists the folders, and reads one file for the size of a sample.
  /// It keeps references to the job and the data. Throws InputError.
  SampleFiles(const Job& job, const Dataset& data, Notices& notices);

  /// The hashes are blank, and all sizes that of the first file, until `check` has returned true.
  [[nodiscard]] const ByStage<GivenSamples>& given() const { return given_; }
  [[nodiscard]] int count() const { return count_of(paths_.validation) + count_of(paths_.test); }

  /// Is told the number of finished files, and says whether to go on.
  using CarryOn = std::function<bool(int done)>;
  /// Gets the summary of each file: from `saved` if the file is unchanged, or else from `ranks`
  /// unless that is null, or else on this rank's threads. Returns false if it was stopped. Throws
  /// InputError for the first bad file.
  bool check(const ResultStore& saved, Runner* ranks, int threads, const CarryOn& carry_on,
             Notices& notices);
  /// The summaries so far, for the `saved` of a later run.
  [[nodiscard]] std::vector<Entry> summaries() const;

  /// Gives the `SampleReader`.
  [[nodiscard]] const TaskPtr& reader() const { return reader_task_; }
  /// With the rows of all its files if `in_full`, and otherwise with those of pipes alone. Throws
  /// InputError if a file has changed since its check.
  [[nodiscard]] FileBlock block(Stage stage, const SampleBlock& part, bool in_full) const;

 private:
  struct SampleFile {
    std::string path;
    TaskPtr task{};  ///< Its `summary_task`; null for a pipe.
    Artifact summary{};
    std::optional<Rows> rows{};  ///< Those of a pipe, which can be read only once.
  };

  Prevalences survey(Stage stage, Notices& notices);
  bool summarise_on(Runner& ranks, const CarryOn& carry_on);
  void summarise_here(SampleFile& file) const;
  void record_summaries(Notices& notices);
  [[nodiscard]] std::string advice_on_sizes() const;
  void refuse_cut_files(Stage stage, int usual_size) const;
  void note_sizes(Notices& notices) const;

  const Job& job_;
  const Dataset& data_;
  std::shared_ptr<const SampleReader> reader_;
  TaskPtr reader_task_;
  ByStage<Names> paths_;
  ByStage<Prevalences> truths_;
  ByStage<GivenSamples> given_;
  std::vector<SampleFile> files_;  ///< Those of validation first.
};

}  // namespace ordq
