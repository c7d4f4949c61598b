#pragma once

#include <cstdint>
#include <unordered_map>

#include "core/record.hpp"

namespace ordq {

/// Finds the whole numbers, such as -1 or -999, that stand in for missing values in a stream of
/// otherwise continuous ones.
class StandInFinder {
 public:
  struct StandIn {
    double value;
    std::int64_t events;
  };

  /// It ignores NaN.
  void add(double value);
  /// The values that at least ten events share, and over ten times as many as share any neighbour:
  /// the nearest other value, or one that lies 0.5 or 1 away. They ascend.
  [[nodiscard]] std::vector<StandIn> stand_ins() const;

 private:
  struct Tally {
    std::int64_t events = 0;
    double nearest_distance = 1;
    std::int64_t nearest_events = 0;
  };

  [[nodiscard]] std::int64_t events_at(double value) const;

  std::unordered_map<double, Tally> tallies_;  ///< Of the multiples of 0.5.
  std::int64_t other_events_ = 0;
};

}  // namespace ordq
