#include "data/given_pools.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "table/cell_text.hpp"

namespace ordq {
namespace {

/// Each cell's position in `choices`.
Labels positions_in(const Table& table, const Column& column, const Names& choices) {
  std::map<std::string, int> known;
  Labels positions;
  for (int row = 0; row < table.rows(); ++row) {
    const auto [entry, is_new] = known.try_emplace(column.text(row));
    if (is_new)
      entry->second = static_cast<int>(std::ranges::find(choices, canonical_name(entry->first)) -
                                       choices.begin());
    if (entry->second == count_of(choices)) {
      throw InputError(
          fmt::format("column {} cannot hold {}", ticked(column.name), ticked(entry->first)),
          table.place(row), "give " + listed(choices, "or"));
    }
    positions.push_back(entry->second);
  }
  return positions;
}

}  // namespace

Labels pools_of(const SourceTable& source, const Places& places) {
  if (!source.roles.pool) return source.pools;
  const Column& column = source.table.columns[*source.roles.pool];
  if (!source.pools.empty()) {
    throw InputError(
        fmt::format("both the three files and the column {} give the pools", ticked(column.name)),
        places.of("data.test_path"), "keep one of them");
  }
  return positions_in(source.table, column, {"train", "validation", "test"});
}

Labels held_out_of(const SourceTable& source) {
  if (!source.roles.holdout) return {};
  Labels flags = positions_in(source.table, source.table.columns[*source.roles.holdout],
                              {"0", "1", "false", "true"});
  for (int& flag : flags) flag %= 2;
  return flags;
}

}  // namespace ordq
