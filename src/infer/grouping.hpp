#pragma once

#include <map>

#include "core/error.hpp"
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
  Items time_columns{};           ///< The coarsest first; empty if no column is known to be a time.
  Aliases aliases{};              ///< Of the names, where one column divides the rows.
  Notices notices{};              ///< What was assumed of their order.
};

/// The positions in `keys` of each series that they hold.
std::vector<Items> by_series(const std::vector<SampleKey>& keys);

/// Samples that follow one another as they are named, such as files.
SampleOrder in_given_order(const Names& names);

/// The columns of `questions.by`, and then those of `questions.time` that are not among them.
Names dividing_columns(const Questions& questions);

/// Makes a sample of each combination of the values in some columns.
class Grouping {
 public:
  static constexpr int kMostSamples = 100'000;

  /// The `dividing_columns` are the first of `Rows::extras`.
  explicit Grouping(const Questions& questions);

  /// The sample of each row. Throws InputError past the limit.
  Partition samples_of(const Rows& rows, const Rereading& reread);

  /// Numbers and dates are sorted, and other values stay as they came. Throws InputError if the
  /// questions need a time and do not settle which column it is.
  [[nodiscard]] SampleOrder order();

  /// A warning if there are very many samples because a column holds timestamps.
  [[nodiscard]] Notices warn_of_timestamps() const;

 private:
  using Scales = std::vector<std::optional<ByColumn::Scale>>;
  /// Those that the questions name; or else the one column of dates, or the only column.
  [[nodiscard]] Items time_columns(const Scales& scales) const;
  /// Empty if no column holds timestamps.
  [[nodiscard]] std::optional<Message> advice_on_periods() const;

  bool needs_time_;
  bool asks_for_series_;
  Items named_time_;
  std::vector<ByColumn> columns_;
  std::map<Partition, int> samples_;  ///< By the codes of their values.
};

}  // namespace ordq
