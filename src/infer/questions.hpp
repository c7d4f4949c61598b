#pragma once

// What an analyst may ask of new data, beyond the shares of one sample.

#include "core/error.hpp"
#include "quantify/distribution.hpp"

namespace ordq {

/// As the flags of `ordq estimate`.
struct Questions {
  Names by{};    ///< Columns, or `COLUMN:PERIOD`.
  Names time{};  ///< The columns that order a series.
  std::string date_order{};
  std::string weight{};  ///< These two are columns.
  std::string gold{};
  std::string pooling{};  ///< Empty, `none`, `groups` or `time`.
  std::string target{};   ///< Empty, `rows` or `population`.
  bool mean = false;
  Names combine{};         ///< `NAME=A,B`.
  std::string against{};   ///< A sample, or `previous`.
  bool intervals = false;  ///< Whether a method without its own is bootstrapped in any case.
  std::optional<double> level{};
  int draws = 0;
  bool report = false;  ///< Whether a report is to follow.

  [[nodiscard]] bool derives() const { return mean || !combine.empty() || !against.empty(); }
  [[nodiscard]] bool pools() const { return !pooling.empty() && pooling != "none"; }
  [[nodiscard]] bool asks_for_series() const {
    return pooling == "time" || casefold(against) == "previous";
  }
  [[nodiscard]] bool needs_time() const { return asks_for_series() || !time.empty() || report; }
  /// Whether classes, samples or gold labels are combined, which takes joint distributions.
  [[nodiscard]] bool is_joint() const {
    return derives() || !gold.empty() || pools() || draws > 0 || report;
  }
  [[nodiscard]] bool needs_intervals() const { return intervals || level || is_joint(); }
  [[nodiscard]] double chosen_level() const { return level.value_or(kUsualLevel); }
  [[nodiscard]] bool is_about_population() const {
    return target.empty() ? !weight.empty() : target == name_of(Target::kPopulation);
  }
};

/// Throws InputError for the faults that show without the data.
void check_questions(const Questions& questions, int classes);

}  // namespace ordq
