#include "classify/features.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace ordq {
namespace {

/// A systematic sample of items suffices: the choice changes the speed of a tree, not its cuts.
std::optional<std::uint32_t> usual_among(const std::vector<std::uint32_t>& ranks) {
  constexpr std::size_t kProbes = 63;
  if (ranks.empty()) return std::nullopt;
  std::array<std::uint32_t, kProbes> probed{};
  for (std::size_t i = 0; i < kProbes; ++i) probed[i] = ranks[i * ranks.size() / kProbes];
  std::ranges::sort(probed);
  const std::uint32_t median = probed[kProbes / 2];
  if (std::ranges::equal_range(probed, median).size() <= kProbes / 2) return std::nullopt;
  return median;
}

RankedColumn ranked_column(std::span<const double> values) {
  auto [distinct, ranks] = rank_values(values);
  RankedColumn column{.distinct = std::move(distinct), .usual_rank = usual_among(ranks)};
  if (const std::optional<std::uint32_t> usual = column.usual_rank) {
    for (int item = 0; const std::uint32_t rank : ranks) {
      if (rank != *usual) column.unusual.push_back({.item = item, .rank = rank});
      ++item;
    }
  }
  if (column.distinct.size() <= 1U << 8U) {
    column.ranks = std::vector<std::uint8_t>(ranks.begin(), ranks.end());
  } else if (column.distinct.size() <= 1U << 16U) {
    column.ranks = std::vector<std::uint16_t>(ranks.begin(), ranks.end());
  } else {
    column.ranks = std::move(ranks);
  }
  return column;
}

}  // namespace

Ranking rank_values(std::span<const double> values) {
  const auto bits = static_cast<unsigned>(std::bit_width(2 * values.size()));
  std::vector<int> table(std::size_t{1} << bits, -1);
  std::vector<std::pair<double, int>> seen;
  Ranking ranking;
  ranking.ranks.resize(values.size());
  for (std::uint32_t* number = ranking.ranks.data(); const double value : values) {
    // Adding 0 turns -0 into 0; the multiplier spreads the bits (Fibonacci hashing).
    std::size_t slot =
        std::bit_cast<std::uint64_t>(value + 0.0) * 0x9e3779b97f4a7c15U >> (64 - bits);
    while (table[slot] >= 0 && seen[table[slot]].first != value) slot = (slot + 1) % table.size();
    if (table[slot] < 0) {
      table[slot] = count_of(seen);
      seen.emplace_back(value, table[slot]);
    }
    *number++ = table[slot];
  }
  std::ranges::sort(seen);
  std::vector<std::uint32_t> rank_of(seen.size());
  for (const auto& [value, number] : seen) {
    rank_of[number] = ranking.distinct.size();
    ranking.distinct.push_back(value);
  }
  for (std::uint32_t& number : ranking.ranks) number = rank_of[number];
  return ranking;
}

const std::vector<RankedColumn>& Features::ranked() const {
  return ranked_.get([&] {
    constexpr Index kColumnsPerPass = 16;
    constexpr Index kRowsAhead = 16;
    std::vector<RankedColumn> columns;
    Matrix slab;
    for (Index first = 0; first < values_.cols(); first += kColumnsPerPass) {
      slab.resize(std::min(kColumnsPerPass, values_.cols() - first), items());
      for (Index item = 0; item < items(); ++item) {
        const double* soon = &values_(std::min(item + kRowsAhead, items() - 1), first);
        for (const Index j : {Index{0}, slab.rows() / 2, slab.rows() - 1})
          __builtin_prefetch(soon + j);
        for (Index j = 0; j < slab.rows(); ++j) slab(j, item) = values_(item, first + j);
      }
      for (Index j = 0; j < slab.rows(); ++j)
        columns.push_back(ranked_column({&slab(j, 0), std::size_t(items())}));
    }
    return columns;
  });
}

}  // namespace ordq
