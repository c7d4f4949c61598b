#include "infer/clusters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

namespace ordq {
namespace {

/// The chance that two of the items have the same value.
template <class Value, class ValueOf>
double collision_chance(const Items& items, const ValueOf& value_of) {
  std::unordered_map<Value, double> counts;
  double pairs = 0;
  for (const int item : items) pairs += counts[value_of(item)]++;
  return (2 * pairs + 1) / (static_cast<double>(items.size()) * count_of(items));
}

/// Rows of a few discrete values are equal by chance, and new rows will equal them too. So equal
/// rows count as copies only if their columns, taken as independent, cannot account for them.
bool are_equal_by_chance(const Rows& rows, const Items& distinct, const Labels& twins) {
  constexpr int kLeastDistinctRows = 30;
  constexpr double kLeastExcess = 10;
  if (count_of(distinct) < kLeastDistinctRows) return true;
  if (!rows.texts.empty() || rows.sparse.width > 0) return false;
  const double observed =
      collision_chance<int>(all_items(rows.count()), [&](int row) { return twins[row]; });
  double expected = 1;
  for (Index j = 0; j < rows.values.cols() && kLeastExcess * expected > observed; ++j) {
    expected *= collision_chance<std::uint64_t>(
        distinct, [&](int row) { return std::bit_cast<std::uint64_t>(rows.values(row, j)); });
  }
  return kLeastExcess * expected > observed;
}

}  // namespace

Labels clusters_of(const Dataset& data, Notices& notices) {
  constexpr double kLeastCopies = 0.2;
  constexpr double kMostOtherLabels = 0.05;
  if (!data.info.groups.empty()) return data.info.groups;
  const Labels& labels = data.info.labels;
  std::unordered_map<Key, int> numbers;
  Items distinct;
  Labels twins;
  int other_labels = 0;
  for (int row = 0; row < data.rows.count(); ++row) {
    const auto [entry, is_new] =
        numbers.try_emplace(data.rows.hash(Key(), row), count_of(distinct));
    if (is_new) distinct.push_back(row);
    twins.push_back(entry->second);
    if (labels[row] != labels[distinct[entry->second]]) ++other_labels;
  }
  const int copies = data.rows.count() - count_of(distinct);
  if (copies < kLeastCopies * data.rows.count() || other_labels > kMostOtherLabels * copies ||
      are_equal_by_chance(data.rows, distinct, twins))
    return {};
  notices.push_back(note(fmt::format(
      "{} are identical to an earlier one; such copies stay in one fold, and do not narrow "
      "the intervals",
      counted(copies, "row"))));
  return twins;
}

}  // namespace ordq
