#pragma once

#include "store/journal.hpp"
#include "store/lock.hpp"
#include "store/result.hpp"
#include "workflow/progress.hpp"

namespace ordq {

/// The files of one output: the result, and beside it the journal and the lock.
struct OutputPaths {
  /// Follows symbolic links, so that two names for one output share the lock.
  explicit OutputPaths(const std::string& given);

  std::string result;
  std::string journal;
  std::string lock;
};

/// What a run last expected of its rest.
struct Forecast {
  double seconds_left = 0;  ///< On the clock, with that run's threads.
  int threads = 0;
  std::int64_t made_at = 0;  ///< In seconds since 1970.
};

/// The journal's last record once a run has written its result. Any later work or change of the
/// studies comes after it, and so voids it.
struct Conclusion {
  Key inputs{};  ///< Of what the result rests on besides the studies.
  Key result{};  ///< Of the file.
  std::string name{};
  Progress progress{};
  bool has_test_errors = false;
  std::string tables{};  ///< As the run printed them, if it did.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & inputs & result & name & progress & has_test_errors & tables;
  }
};

/// An output that this run alone may write.
class Output {
 public:
  /// Throws InputError if the output cannot be written or is in use.
  explicit Output(const std::string& path);

  /// Opens the journal for these studies. The files of others are refused with InputError, unless
  /// `overwrite` is set.
  Journal& open_journal(const Studies& studies, bool overwrite, Notices& notices);

  /// These two are for other commands to read from the open journal.
  void note_job_folder(const std::string& folder);
  void note_forecast(double seconds_left, int threads);

  [[nodiscard]] const OutputPaths& paths() const { return paths_; }

  /// Whether the journal was opened and has since been removed, with all the work in it.
  [[nodiscard]] bool has_lost_journal() const;

  /// Throws if another run has taken the output over.
  void require_lock() const;

  /// `records` are their `build_results`, and `origin` is from `origin_of`.
  [[nodiscard]] std::vector<Result> write_results(const Studies& studies,
                                                  std::vector<Record> records, Record origin) const;
  /// Is called after that, and fills in the `result`.
  void conclude(Conclusion& conclusion);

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

/// Empty unless the journal ends with one of this release, and the result is the file that it
/// names.
std::optional<Conclusion> conclusion_at(const OutputPaths& paths);

/// The journal, only to be read, or an empty store if there is none.
std::unique_ptr<ResultStore> saved_work(const OutputPaths& paths);

/// Those that were last run on this journal, unless another release of ordq ran them.
std::optional<Studies> studies_in(const Journal& journal);
/// Empty until a run of those studies has made one.
std::optional<Forecast> forecast_in(const Journal& journal);
/// As an absolute path.
std::optional<std::string> job_folder_in(const Journal& journal);

}  // namespace ordq
