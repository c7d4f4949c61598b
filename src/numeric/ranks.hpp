#pragma once

#include <algorithm>

#include "core/types.hpp"

namespace ordq {

/// For each of `queries`, the number of `sorted` values up to it. All searches take each step
/// together and without a branch, so the processor overlaps them.
inline Items ranks_among(const std::vector<double>& sorted, const Vector& queries) {
  Items ranks(queries.size());
  for (int left = count_of(sorted); left > 0; left -= std::max(left / 2, 1)) {
    const unsigned step = std::max(left / 2, 1);
    const double* last_of_step = &sorted[step - 1];
    for (int i = 0; i < count_of(ranks); ++i)
      ranks[i] += static_cast<int>(
          step & (0U - static_cast<unsigned>(last_of_step[ranks[i]] <= queries[i])));
  }
  return ranks;
}

}  // namespace ordq
