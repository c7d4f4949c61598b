#include "unfold/stand_ins.hpp"

#include <algorithm>
#include <cmath>

namespace ordq {
namespace {

/// A column with so many different multiples of 0.5 is rounded, and not continuous.
constexpr std::size_t kMostTallies = 100'000;
constexpr std::int64_t kLeastExcess = 10;

}  // namespace

void StandInFinder::add(double value) {
  if (std::isnan(value) || tallies_.size() >= kMostTallies) return;
  if (2 * value == std::rint(2 * value)) {
    ++tallies_[value].events;
    return;
  }
  ++other_events_;
  // In a column with few decimals, the nearest value is about as frequent as the whole one.
  const auto whole = tallies_.empty() ? tallies_.end() : tallies_.find(std::rint(value));
  if (whole == tallies_.end()) return;
  Tally& tally = whole->second;
  const double distance = std::abs(value - whole->first);
  if (distance < tally.nearest_distance)
    tally = {.events = tally.events, .nearest_distance = distance};
  if (distance == tally.nearest_distance) ++tally.nearest_events;
}

std::int64_t StandInFinder::events_at(double value) const {
  const auto found = tallies_.find(value);
  return found == tallies_.end() ? 0 : found->second.events;
}

std::vector<StandInFinder::StandIn> StandInFinder::stand_ins() const {
  std::vector<StandIn> found;
  std::int64_t rounded_events = 0;
  for (const auto& [value, tally] : tallies_) {
    const std::int64_t beside =
        std::max({tally.nearest_events, events_at(value - 1), events_at(value - 0.5),
                  events_at(value + 0.5), events_at(value + 1)});
    if (value == std::rint(value) && tally.events >= kLeastExcess &&
        tally.events > kLeastExcess * beside) {
      found.push_back({.value = value, .events = tally.events});
    } else {
      rounded_events += tally.events;
    }
  }
  if (other_events_ <= rounded_events || tallies_.size() >= kMostTallies) return {};
  std::ranges::sort(found, {}, &StandIn::value);
  return found;
}

}  // namespace ordq
