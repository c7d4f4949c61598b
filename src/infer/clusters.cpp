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

/// The squared sums of centred rows by cluster, over those by item.
double variance_ratio(const Matrix& centred, const Partition& clusters) {
  Matrix sums = Matrix::Zero(std::ranges::max(clusters) + 1, centred.cols());
  for (Index item = 0; const int cluster : clusters) sums.row(cluster) += centred.row(item++);
  return sums.squaredNorm() / std::max(centred.squaredNorm(), 1e-12);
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

double design_effect(const Labelled& labelled, const Partition& clusters) {
  if (clusters.empty()) return 1;
  Matrix classes = one_hot_labels({.labels = labelled.labels, .label_count = labelled.classes()});
  classes.rowwise() -= classes.colwise().mean().eval();
  const Scores& own = labelled.scores;
  Matrix scores = own.labels.empty() ? own.features : own.posteriors;
  if (scores.size() == 0) scores = one_hot_labels(own);
  for (const Items& members : items_by_label(labelled.labels, labelled.classes())) {
    if (members.empty()) continue;
    const Eigen::RowVectorXd mean = scores(members, Eigen::all).colwise().mean();
    for (const int item : members) scores.row(item) -= mean;
  }
  return std::max({1.0, variance_ratio(classes, clusters), variance_ratio(scores, clusters)});
}

}  // namespace ordq
