#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace ordq {

using Shares = std::span<const double>;

struct IntervalScore;

/// An error measure between the true shares of a sample and their estimate, or their intervals.
struct Measure {
  std::string_view name{};
  std::string_view label{};
  bool ordinal = false;   ///< Whether it needs ordered classes.
  bool smoothed = false;  ///< Whether it uses epsilon.
  bool standard = false;  ///< Whether every study records it.
  bool is_score = false;  ///< If so, higher is better, and 1 is perfect.
  double (*error)(Shares truth, Shares estimate, double epsilon) = nullptr;
  double (*of_intervals)(const IntervalScore& score) = nullptr;  ///< In place of `error`.
  std::optional<double> nominal{};  ///< If set, the best value is the one nearest to this.

  /// A value of this measure in the form in which lower is better.
  [[nodiscard]] double loss(double value) const {
    if (nominal) return std::abs(value - *nominal);
    return is_score ? 1 - value : value;
  }
};

const std::vector<Measure>& all_measures();

/// In any letter case. Throws InputError if there is none.
const Measure& measure_named(std::string_view name);

/// The same, or one of the measures of 95% intervals: `coverage`, `width` and `winkler`.
const Measure& table_measure_named(std::string_view name);

/// The standard measures and the `wanted` ones, as far as they suit the classes.
std::vector<Measure> recorded_measures(bool ordered, const std::vector<Measure>& wanted = {});

/// The constant with which RAE and KLD smooth the shares of a sample of this size.
inline double smoothing_epsilon(int sample_size) { return 0.5 / sample_size; }

/// Each measure for one estimate, into `errors`.
inline void measure_errors(std::span<const Measure> measures, Shares truth, Shares estimate,
                           int sample_size, std::span<double> errors) {
  for (std::size_t i = 0; i < measures.size(); ++i)
    errors[i] = measures[i].error(truth, estimate, smoothing_epsilon(sample_size));
}

}  // namespace ordq
