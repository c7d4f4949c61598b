#pragma once

#include "core/types.hpp"

namespace ordq {

/// Whole counts near `total * shares`, each within its bounds, that sum to `total` if the bounds
/// allow it. Counts start rounded down; then the largest remainder gains one, or the smallest
/// loses one, the first on a tie.
std::vector<int> apportion(const Vector& shares, int total, const std::vector<int>& least,
                           const std::vector<int>& most);

}  // namespace ordq
