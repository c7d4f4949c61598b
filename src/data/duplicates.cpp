#include "data/duplicates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "core/random.hpp"

namespace ordq {
namespace {

/// For each row, one of its twins or itself, which is the same for all of them. It is drawn at
/// random, so the chance of a pool does not depend on the number of copies. If the earliest pool
/// won, the test pool would keep only rare rows, which are another population.
Items representatives(const Partition& twins, const Key& seed) {
  Rng rng(seed);
  Items chosen;
  for (const Items& copies : items_by_label(twins, std::ranges::max(twins) + 1))
    chosen.push_back(copies[rng.below(count_of(copies))]);
  return pick(chosen, twins);
}

}  // namespace

Partition number_distinct_rows(const Rows& rows) {
  std::unordered_map<Key, int> numbers(rows.count());
  return column_of<Partition>(all_items(rows.count()), [&](int row) {
    return numbers.try_emplace(rows.hash(Key(), row), count_of(numbers)).first->second;
  });
}

void group_duplicates(Dataset& data, const Key& seed, Notices& notices) {
  DatasetInfo& info = data.info;
  Partition twins = number_distinct_rows(data.rows);
  if (twins.back() + 1 == count_of(twins)) return;
  info.twins = std::move(twins);
  if (info.groups.empty()) {
    const Items followed = representatives(info.twins, seed.with("duplicates"));
    const Partition given = std::exchange(info.pools, pick(info.pools, followed));
    info.held_out = pick(info.held_out, followed);
    const auto moved = std::ranges::count_if(
        all_items(count_of(given)), [&](int row) { return given[row] != info.pools[row]; });
    if (moved > 0) {
      notices.push_back(note(fmt::format("{} of {} moved to the pool of an identical row",
                                         counted(moved, "row"), ticked(data.plan.file()))));
    }
  }
  info.hash = info.hash.with(info.twins, info.pools, info.held_out);
}

int rows_in_several_pools(const Dataset& data, const std::vector<Items>& pools) {
  struct Twins {
    int count = 0;
    int pool = 0;
    bool spread = false;
  };
  std::unordered_map<Key, Twins> by_content(data.rows.count());
  for (int pool = 0; pool < count_of(pools); ++pool) {
    for (const int row : pools[pool]) {
      Twins& twins = by_content[data.rows.hash(Key().with(data.info.labels[row]), row)];
      twins.spread = twins.spread || (twins.count > 0 && twins.pool != pool);
      twins.pool = pool;
      ++twins.count;
    }
  }
  int rows = 0;
  for (const auto& [key, twins] : by_content) rows += twins.spread ? twins.count : 0;
  return rows;
}

}  // namespace ordq
