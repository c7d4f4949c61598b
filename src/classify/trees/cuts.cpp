#include "classify/trees/cuts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ordq {
namespace {

/// Sets `histogram` to what `add(entry, bins)` adds to so many bins. Neighbouring entries often
/// share a bin, which stalls on store forwarding, so small histograms are summed in four
/// interleaved copies.
template <class Entry, class Add>
void progress(std::span<const Entry> entries, std::size_t bins, std::vector<int>& histogram,
              Add add) {
  const std::size_t quarter = entries.size() / 4;
  const std::size_t apart = 4 * bins < quarter ? bins : 0;
  histogram.assign(bins + 3 * apart, 0);
  int* const first = histogram.data();
  for (std::size_t i = 0; i < quarter; ++i) {
    add(entries[i], first);
    add(entries[i + quarter], first + apart);
    add(entries[i + 2 * quarter], first + 2 * apart);
    add(entries[i + 3 * quarter], first + 3 * apart);
  }
  for (const Entry& entry : entries.subspan(4 * quarter)) add(entry, first);
  for (std::size_t bin = 0; bin < apart; ++bin)
    first[bin] += first[bin + apart] + first[bin + 2 * apart] + first[bin + 3 * apart];
  histogram.resize(bins);
}

}  // namespace

CutFinder::CutFinder(const TrainingSet& set, Vector class_weights, Criterion criterion)
    : columns_(set.features.ranked()),
      weights_(std::move(class_weights)),
      weighted_logs_(weights_.array() * weights_.array().log()),
      criterion_(criterion),
      presence_(set.features.items()) {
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

void CutFinder::turn_to(std::span<const NodeItem> members, std::span<const int> counts) {
  for (const NodeItem& member : members_) presence_[member.item].times = 0;
  members_ = members;
  counts_.assign(counts.begin(), counts.end());
  for (const auto [item, label] : members)
    presence_[item] = {.times = presence_[item].times + 1, .label = label};
}

void CutFinder::count_classes(const RankedColumn& column) {
  const std::size_t classes = counts_.size();
  const std::size_t bins = column.distinct.size() * classes;
  // A sequential scan of the list is faster than gathering half as many ranks.
  if (!column.usual_rank || column.unusual.size() >= 2 * members_.size()) {
    const auto count_members = [&](const auto& all) {
      progress(members_, bins, histogram_,
               [ranks = all.data(), classes](NodeItem member, auto* sums) {
                 ++sums[ranks[member.item] * classes + member.label];
               });
    };
    std::visit(count_members, column.ranks);
    return;
  }
  progress(std::span(column.unusual), bins, histogram_,
           [presence = presence_.data(), classes](RankedItem entry, auto* sums) {
             sums[entry.rank * classes + presence[entry.item].label] += presence[entry.item].times;
           });
  for (std::size_t j = 0; j < classes;
       ++j) {  // The counts of the most frequent rank follow by subtraction.
    int rest = counts_[j];
    for (std::size_t i = j; i < histogram_.size(); i += classes) rest -= histogram_[i];
    histogram_[*column.usual_rank * classes + j] = rest;
  }
}

template <class Reach>
void CutFinder::sweep_histogram(const RankedColumn& column, Reach reach) {
  const std::size_t classes = counts_.size();
  count_classes(column);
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
void CutFinder::sweep_sorted(const RankedColumn& column, Reach reach) {
  sorted_.clear();
  const auto gather = [&](const auto& ranks) {
    for (const auto [item, label] : members_)
      sorted_.push_back(std::uint64_t{ranks[item]} << 32U | unsigned(label));
  };
  std::visit(gather, column.ranks);
  std::ranges::sort(sorted_);
  for (std::size_t i = 0; i < sorted_.size(); ++i) {
    const std::uint32_t rank = sorted_[i] >> 32U;
    if (i == 0 || rank != sorted_[i - 1] >> 32U) reach(rank);
    const auto label = static_cast<std::uint32_t>(sorted_[i]);
    ++left_[label];
    --right_[label];
  }
}

std::optional<Cut> CutFinder::best(int feature) {
  const RankedColumn& column = columns_[feature];
  left_.assign(counts_.size(), 0);
  right_ = counts_;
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
  if (column.distinct.size() * (counts_.size() + 4) <= 64 * members_.size()) {
    sweep_histogram(column, reach);
  } else {
    sweep_sorted(column, reach);
  }
  return best;
}

}  // namespace ordq
