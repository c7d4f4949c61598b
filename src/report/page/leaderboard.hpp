#pragma once

#include "report/scores.hpp"

namespace ordq {

/// One method's winners, over all repeats.
struct Entrant {
  std::string label;
  Contest contest;
  TestErrors errors{};  ///< In the order of `for_each_sample`.
  double mean = 0;
};

/// The methods of one result under one protocol, the best first.
struct Leaderboard {
  const Result* result;
  std::string protocol;  ///< As tables print it.
  Measure measure;
  Contest contest;
  std::vector<Entrant> entrants{};
  Names absent{};     ///< The methods that lack a winner in some repeat.
  Matrix p_values{};  ///< Of each pair, by Wilcoxon's test with Holm's correction.

  [[nodiscard]] std::string title() const { return result->name() + ", " + protocol; }
  [[nodiscard]] Names labels() const;
  /// For the name of a figure.
  [[nodiscard]] Names topics(std::string content) const {
    return {result->name(), protocol, std::move(content)};
  }
};

/// By `measure`, or if that is empty by the job's first; and of the winners that it chose, or if it
/// chose none those of the first.
std::vector<Leaderboard> leaderboards_of(const Result& result, const std::string& measure);

/// The same with only as many of the best as a figure can show.
Leaderboard leaders_of(Leaderboard board);

}  // namespace ordq
