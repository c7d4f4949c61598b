#pragma once

#include "store/journal.hpp"
#include "store/lock.hpp"
#include "store/result.hpp"
#include "workflow/study.hpp"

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

  /// Opens the journal for these studies. The files of others are refused with InputError, unless
  /// `overwrite` is set.
  Journal& open_journal(const Studies& studies, bool overwrite, Notices& notices);

  [[nodiscard]] const OutputPaths& paths() const { return paths_; }

  /// Whether the journal was opened and has since been removed, with all the work in it.
  [[nodiscard]] bool has_lost_journal() const;

  /// Throws if another run has taken the output over.
  void require_lock() const;

  /// `records` are their `build_results`.
  [[nodiscard]] std::vector<Result> write_results(const Studies& studies,
                                                  std::vector<Record> records) const;

 private:
  OutputPaths paths_;
  std::optional<Lock> lock_;
  std::optional<Journal> journal_;
};

/// Throws InputError if the result or the journal is that of another study. It changes neither.
///
/// A study stays the same while its seed does, some of its data remain, and no data set has
/// changed. So data sets may be added and removed. Under a new name, it must also keep its result's
/// rows.
void require_same_study(const OutputPaths& paths, const Studies& studies);

/// Those that were last run on this journal, unless another release of ordq ran them.
std::optional<Studies> studies_in(const Journal& journal);

}  // namespace ordq
