#pragma once

#include "core/key.hpp"
#include "core/types.hpp"

namespace ordq {

/// The artificial prevalence protocol (APP): an endless series of samples whose class shares are
/// uniform on the simplex. A sample depends on the seed and its own number alone.
struct SampleSeries {
  int classes = 0;
  int size = 0;
  int min_per_class = 0;
  Key seed{};

  /// The items of each class in one sample. Needs `classes * min_per_class <= size`.
  [[nodiscard]] std::vector<int> counts(int sample) const;

  /// The true shares of `count` samples from `first` on, a row each.
  [[nodiscard]] Matrix shares(int first, int count) const;

  /// The items of `count` samples from `first` on. `members` lists the pool's items by class.
  /// A class that runs out starts its shuffle again.
  [[nodiscard]] std::vector<Items> draw(int first, int count, std::vector<Items> members) const;
};

}  // namespace ordq
