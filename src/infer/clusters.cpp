#include "infer/clusters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "data/duplicates.hpp"

namespace ordq {
namespace {

/// Rows of a few discrete or rounded values are equal by chance, and new rows will equal them too.
/// Where chance makes rows equal, it makes many more differ in just one column. So equal rows are
/// ties, and no copies, if most of them have such a neighbour.
bool are_ties(const Rows& rows, const Items& distinct, const Labels& twins) {
  constexpr int kLeastDistinctRows = 30;
  if (count_of(distinct) < kLeastDistinctRows) return true;
  if (!rows.texts.empty() || rows.sparse.width > 0) return false;
  // A row's hash is the sum of its cells', so that one of them can be taken out.
  const auto cell_hash = [&](int row, Index column) {
    return std::hash<Key>()(Key().with(column, rows.values(row, column)));
  };
  std::vector<std::size_t> hashes(distinct.size());
  for (int i = 0; i < count_of(distinct); ++i) {
    for (Index j = 0; j < rows.values.cols(); ++j) hashes[i] += cell_hash(distinct[i], j);
  }
  std::vector<bool> has_neighbour(distinct.size());
  for (Index j = 0; j < rows.values.cols(); ++j) {
    std::unordered_map<std::size_t, int> first_with;
    for (int i = 0; i < count_of(distinct); ++i) {
      const auto [entry, is_new] = first_with.try_emplace(hashes[i] - cell_hash(distinct[i], j), i);
      if (!is_new) has_neighbour[i] = has_neighbour[entry->second] = true;
    }
  }
  int repeats_with_neighbour = 0;
  for (int row = 0; row < rows.count(); ++row) {
    if (distinct[twins[row]] != row && has_neighbour[twins[row]]) ++repeats_with_neighbour;
  }
  return 2 * repeats_with_neighbour > rows.count() - count_of(distinct);
}

}  // namespace

Labels clusters_of(const Dataset& data, Notices& notices) {
  constexpr double kLeastCopies = 0.2;
  constexpr double kMostOtherLabels = 0.05;
  if (!data.info.groups.empty()) return data.info.groups;
  const Labels& labels = data.info.labels;
  Labels twins = number_distinct_rows(data.rows);
  Items distinct;
  int other_labels = 0;
  for (int row = 0; row < data.rows.count(); ++row) {
    if (twins[row] == count_of(distinct)) distinct.push_back(row);
    if (labels[row] != labels[distinct[twins[row]]]) ++other_labels;
  }
  const int copies = data.rows.count() - count_of(distinct);
  if (copies < kLeastCopies * data.rows.count() || other_labels > kMostOtherLabels * copies ||
      are_ties(data.rows, distinct, twins))
    return {};
  notices.push_back(note(fmt::format(
      "{} are identical to an earlier one; such copies stay in one fold, and do not narrow "
      "the intervals",
      counted(copies, "row"))));
  return twins;
}

}  // namespace ordq
