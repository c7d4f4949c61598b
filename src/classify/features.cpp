#include "classify/features.hpp"

#include <algorithm>
#include <bit>

namespace ordq {
namespace {

/// Numbers the distinct values through a hash table and sorts only those, which pays for the
/// counts and indicators that fill most wide tables.
RankedColumn rank(std::span<const double> values) {
  const auto bits = static_cast<unsigned>(std::bit_width(2 * values.size()));
  std::vector<int> table(std::size_t{1} << bits, -1);
  std::vector<std::pair<double, int>> seen;
  RankedColumn column;
  column.ranks.reserve(values.size());
  for (const double value : values) {
    // Adding 0 turns -0 into 0; the multiplier spreads the bits (Fibonacci hashing).
    std::size_t slot =
        std::bit_cast<std::uint64_t>(value + 0.0) * 0x9e3779b97f4a7c15U >> (64 - bits);
    while (table[slot] >= 0 && seen[table[slot]].first != value) slot = (slot + 1) % table.size();
    if (table[slot] < 0) {
      table[slot] = count_of(seen);
      seen.emplace_back(value, table[slot]);
    }
    column.ranks.push_back(table[slot]);
  }
  std::ranges::sort(seen);
  std::vector<std::uint32_t> rank_of(seen.size());
  for (const auto& [value, number] : seen) {
    rank_of[number] = column.distinct.size();
    column.distinct.push_back(value);
  }
  for (std::uint32_t& number : column.ranks) number = rank_of[number];
  return column;
}

}  // namespace

const std::vector<RankedColumn>& Features::ranked() const {
  return ranked_.get([&] {
    constexpr Index kColumnsPerPass = 8;  // One cache line of each row.
    std::vector<RankedColumn> columns;
    Matrix slab;
    for (Index first = 0; first < values_.cols(); first += kColumnsPerPass) {
      slab.resize(std::min(kColumnsPerPass, values_.cols() - first), items());
      for (Index item = 0; item < items(); ++item) {
        for (Index j = 0; j < slab.rows(); ++j) slab(j, item) = values_(item, first + j);
      }
      for (Index j = 0; j < slab.rows(); ++j)
        columns.push_back(rank({&slab(j, 0), std::size_t(items())}));
    }
    return columns;
  });
}

}  // namespace ordq
