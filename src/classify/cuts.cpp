#include "classify/cuts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ordq {

CutFinder::CutFinder(const TrainingSet& set, Vector class_weights, Criterion criterion)
    : columns_(set.features.ranked()),
      weights_(std::move(class_weights)),
      weighted_logs_(weights_.array() * weights_.array().log()),
      criterion_(criterion) {
  if (criterion != Criterion::kEntropy) return;
  count_logs_.resize(std::ranges::max(set.strata.sizes()) + 1);
  for (int count = 1; count < count_of(count_logs_); ++count) {
    count_logs_[count] = count * std::log(count);
  }
}

// With class masses m_j that sum to m: Gini is m - sum(m_j^2) / m, and entropy is
// m ln m - sum(m_j ln m_j). Both come from whole counts afresh, so equal cuts tie exactly.
double CutFinder::impurity(std::span<const int> counts) const {
  double mass = 0;
  double sum = 0;
  if (criterion_ == Criterion::kGini) {
    for (int j = 0; j < count_of(counts); ++j) {
      const double part = weights_[j] * counts[j];
      mass += part;
      sum += part * part;
    }
    return mass - sum / mass;
  }
  for (int j = 0; j < count_of(counts); ++j) {
    mass += weights_[j] * counts[j];
    sum += weights_[j] * count_logs_[counts[j]] + weighted_logs_[j] * counts[j];
  }
  return mass * std::log(mass) - sum;
}

template <class Reach>
void CutFinder::sweep_histogram(std::span<const NodeItem> members, const RankedColumn& column,
                                Reach reach) {
  const std::size_t classes = left_.size();
  histogram_.assign(column.distinct.size() * classes, 0);
  for (const NodeItem& member : members)
    ++histogram_[column.ranks[member.item] * classes + member.label];
  for (std::uint32_t rank = 0; rank < column.distinct.size(); ++rank) {
    const int* counts = &histogram_[rank * classes];
    if (std::reduce(counts, counts + classes) == 0) continue;
    reach(rank);
    for (std::size_t j = 0; j < classes; ++j) {
      left_[j] += counts[j];
      right_[j] -= counts[j];
    }
  }
}

template <class Reach>
void CutFinder::sweep_sorted(std::span<const NodeItem> members, const RankedColumn& column,
                             Reach reach) {
  sorted_.clear();
  for (const NodeItem& member : members) {
    sorted_.push_back(std::uint64_t{column.ranks[member.item]} << 32U | unsigned(member.label));
  }
  std::ranges::sort(sorted_);
  for (std::size_t i = 0; i < sorted_.size(); ++i) {
    const std::uint32_t rank = sorted_[i] >> 32U;
    if (i == 0 || rank != sorted_[i - 1] >> 32U) reach(rank);
    const auto label = static_cast<std::uint32_t>(sorted_[i]);
    ++left_[label];
    --right_[label];
  }
}

std::optional<Cut> CutFinder::best(std::span<const NodeItem> members, std::span<const int> counts,
                                   int feature) {
  const RankedColumn& column = columns_[feature];
  left_.assign(counts.size(), 0);
  right_.assign(counts.begin(), counts.end());
  std::optional<Cut> best;
  std::optional<std::uint32_t> previous;
  const auto reach = [&](std::uint32_t rank) {
    if (previous) {
      const double total = impurity(left_) + impurity(right_);
      if (!best || total < best->impurity) {
        const double low = column.distinct[*previous];
        const double middle = std::midpoint(low, column.distinct[rank]);
        best = Cut{.feature = feature,
                   .last_left_rank = *previous,
                   .threshold = middle < column.distinct[rank] ? middle : low,
                   .impurity = total};
      }
    }
    previous = rank;
  };
  // Counting beats sorting while the histogram is not much larger than the node.
  if (column.distinct.size() * (counts.size() + 4) <= 64 * members.size()) {
    sweep_histogram(members, column, reach);
  } else {
    sweep_sorted(members, column, reach);
  }
  return best;
}

}  // namespace ordq
