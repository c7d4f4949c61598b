#pragma once

// The samples that a job gives as files, and the prevalences that it lists.

#include <mutex>

#include "core/file.hpp"
#include "data/prevalences.hpp"
#include "data/unlabelled.hpp"
#include "features/encoder.hpp"
#include "workflow/sample_set.hpp"

namespace ordq {

/// The samples of a run, packed for travel, in a nameless file beside `path`. Threads may share it.
class Spool {
 public:
  explicit Spool(const std::string& path);

  void put(Stage stage, int sample, const Bytes& bytes);
  [[nodiscard]] Bytes get(Stage stage, int sample) const;

 private:
  struct Extent {
    std::int64_t offset;
    std::size_t bytes;
  };

  File file_;
  mutable std::mutex mutex_;
  ByStage<std::map<int, Extent>> extents_;
  std::int64_t end_ = 0;
};

/// Reads in two steps, so that all that is quick to check fails before the long reading starts.
class SampleFiles {
 public:
  /// Reads the prevalences, lists the folders, and reads one file for the size of a sample.
  /// It keeps references to the job and the data. Throws InputError.
  SampleFiles(const Job& job, const Dataset& data, Notices& notices);

  /// The hashes are blank, and all sizes that of the first file, until `read` has returned true.
  [[nodiscard]] const ByStage<GivenSamples>& given() const { return given_; }
  [[nodiscard]] int count() const { return count_of(paths_.validation) + count_of(paths_.test); }

  /// Parses each file once, and if there is a spool, puts its features there, or its rows if a
  /// pretrained encoder has yet to read them. One thread reports the number of finished files to
  /// `carry_on`; if that returns false, so does this. Throws InputError for the first bad file.
  bool read(Spool* spool, int threads, const std::function<bool(int done)>& carry_on,
            Notices& notices);

 private:
  Prevalences survey(Stage stage, Notices& notices);
  [[nodiscard]] Rows parse(const std::string& path, Notices& notices) const;
  [[nodiscard]] std::string advice_on_sizes() const;
  void refuse_cut_files(Stage stage, int usual_size) const;
  void note_sizes(Notices& notices) const;

  const Job& job_;
  const Dataset& data_;
  UnlabelledReader reader_;
  ByStage<Names> paths_;
  ByStage<Prevalences> truths_;
  ByStage<GivenSamples> given_;
  Rows first_;  ///< The first validation sample.
};

}  // namespace ordq
