#pragma once

#include <map>

#include "infer/by_column.hpp"
#include "infer/questions.hpp"

namespace ordq {

/// Which rows a sample holds, and where it stands among the others.
struct SampleKey {
  int number = 0;  ///< By first appearance.
  std::string name{};
  Names values{};  ///< One for each column that divides the rows.
  int series = 0;  ///< The samples of a series differ only in their time.
  double time = 0;
};

struct SampleOrder {
  std::vector<SampleKey> keys{};  ///< Series after series, and within each by time.
  /// The column that gives the time. Without one, the samples follow one another as they came.
  std::optional<int> time_column{};
  bool is_calendar = false;  ///< Otherwise that column's numbers might as well be names.
};

/// The positions in `keys` of each series that they hold.
std::vector<Items> by_series(const std::vector<SampleKey>& keys);

/// Samples that follow one another as they are named, such as files.
SampleOrder in_given_order(const Names& names);

/// Makes a sample of each combination of the values in some columns.
class Grouping {
 public:
  static constexpr int kMostSamples = 100'000;

  /// The columns of `questions.by` are the first of `Rows::extras`.
  explicit Grouping(const Questions& questions);

  /// The sample of each row. Throws InputError past the limit.
  Partition samples_of(const Rows& rows, const Rereading& reread);

  /// The time is the last column of dates, or else of numbers, or else the last of all. Numbers and
  /// dates are sorted, and other values stay as they came, which keeps `Jan` before `Feb`.
  [[nodiscard]] SampleOrder order();

  /// A warning if there are very many samples because a column holds timestamps.
  [[nodiscard]] Notices warn_of_timestamps() const;

 private:
  /// Empty if no column holds timestamps.
  [[nodiscard]] std::optional<Message> advice_on_periods() const;

  bool needs_time_;
  std::vector<ByColumn> columns_;
  std::map<Partition, int> samples_;  ///< By the codes of their values.
};

}  // namespace ordq
