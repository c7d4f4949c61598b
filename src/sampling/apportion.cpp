#include "sampling/apportion.hpp"

#include <algorithm>
#include <cstdint>

namespace ordq {

std::vector<int> apportion(const Vector& shares, int total, const std::vector<int>& least,
                           const std::vector<int>& most) {
  const Vector ideal = shares * total;
  std::vector<int> counts(shares.size());
  std::int64_t missing = total;
  for (int i = 0; i < count_of(counts); ++i) {
    counts[i] = std::clamp(static_cast<int>(ideal[i]), least[i], most[i]);
    missing -= counts[i];
  }
  const int change = missing > 0 ? 1 : -1;
  const std::vector<int>& bound = missing > 0 ? most : least;
  const auto claim = [&](int i) { return change * (ideal[i] - counts[i]); };
  for (; missing != 0; missing -= change) {
    int chosen = -1;
    for (int i = 0; i < count_of(counts); ++i) {
      if (counts[i] != bound[i] && (chosen < 0 || claim(i) > claim(chosen))) chosen = i;
    }
    if (chosen < 0) break;
    counts[chosen] += change;
  }
  return counts;
}

}  // namespace ordq
