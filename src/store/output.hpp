#pragma once

#include "experiment/study.hpp"
#include "store/journal.hpp"
#include "store/lock.hpp"
#include "store/result.hpp"

namespace ordq {

/// The files of one output: the result, and beside it the journal, the lock and the spool.
struct OutputPaths {
  /// Follows symbolic links, so that two names for one output share the lock.
  explicit OutputPaths(const std::string& given);

  std::string result;
  std::string journal;
  std::string lock;
  std::string spool;
};

/// An output that this run alone may write.
class Output {
 public:
  /// Throws InputError if the output cannot be written or is in use.
  explicit Output(const std::string& path);

  /// Opens the journal for this study. A study is the same while its name, seed and data are; the
  /// files of another are refused with InputError, unless `overwrite` is set.
  Journal& open_journal(const Study& study, bool overwrite, Notices& notices);

  [[nodiscard]] const OutputPaths& paths() const { return paths_; }

  /// Throws if another run has taken the output over.
  void require_lock() const;

  [[nodiscard]] Result write_result(Record record) const;

 private:
  OutputPaths paths_;
  std::optional<Lock> lock_;
  std::optional<Journal> journal_;
};

/// Throws InputError if the result or the journal is that of another study. It changes neither.
void require_same_study(const OutputPaths& paths, const Study& study);

/// The study that was last run on this journal, unless another release of ordq ran it.
std::optional<Study> study_in(const Journal& journal);

}  // namespace ordq
