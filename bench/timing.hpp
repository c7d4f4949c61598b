#pragma once

#include <algorithm>
#include <ctime>
#include <limits>

namespace ordq {

/// The least CPU seconds that `work` takes in some rounds.
template <class Work>
double best_seconds(int rounds, const Work& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int round = 0; round < rounds; ++round) {
    const std::clock_t start = std::clock();
    work();
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return best;
}

}  // namespace ordq
