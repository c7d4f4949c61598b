#include "classify/trees/binned.hpp"

#include <algorithm>

#include "classify/trees/cuts.hpp"

namespace ordq {
namespace {

/// `masses` has the weight at each rank of the feature.
Reals bin_thresholds(const Features& features, int feature, const Vector& masses) {
  auto values_left = static_cast<int>((masses.array() > 0).count());
  double mass_left = masses.sum();
  double filled = 0;
  Reals thresholds;
  for (std::uint32_t rank = 0, previous = 0; rank < masses.size(); ++rank) {
    if (masses[rank] == 0) continue;
    const int bins_left = BinnedItems::kMostBins - count_of(thresholds);
    if (filled > 0 && bins_left > 1 &&
        (values_left < bins_left || filled * bins_left >= mass_left)) {
      thresholds.push_back(threshold_of(
          {.feature = feature, .last_left_rank = previous, .first_right_rank = rank}, features));
      mass_left -= std::exchange(filled, 0);
    }
    filled += masses[rank];
    previous = rank;
    --values_left;
  }
  return thresholds;
}

BinnedItems::Column binned_column(const Features& features, int feature, const Items& items,
                                  const Vector& weights) {
  const RankedColumn& ranked = features.ranked()[feature];
  const Items ranks = std::visit(
      [&](const auto& all) {
        return column_of<Items>(items, [&](int item) { return static_cast<int>(all[item]); });
      },
      ranked.ranks);
  Vector masses = Vector::Zero(count_of(ranked.distinct));
  for (Index i = 0; i < weights.size(); ++i) masses[ranks[i]] += weights[i];
  BinnedItems::Column column{.thresholds = bin_thresholds(features, feature, masses)};
  std::vector<std::uint8_t> bin_of_rank;
  for (int bin = 0; const double value : ranked.distinct) {
    while (bin < count_of(column.thresholds) && value > column.thresholds[bin]) ++bin;
    bin_of_rank.push_back(static_cast<std::uint8_t>(bin));
  }
  column.bins = pick(bin_of_rank, ranks);
  if (Index rank = 0; 2 * masses.maxCoeff(&rank) > masses.sum())
    column.usual_bin = bin_of_rank[rank];
  return column;
}

}  // namespace

BinnedItems::BinnedItems(const TrainingSet& set, const Vector& weights, ItemsView watched) {
  Items items = set.items;
  items.insert(items.end(), watched.begin(), watched.end());
  for (int feature = 0; feature < set.features.values().cols(); ++feature) {
    Column& column = columns_.emplace_back(binned_column(set.features, feature, items, weights));
    column.first_bin = histogram_size_;
    histogram_size_ += count_of(column.thresholds) + 1;
  }
  for (std::size_t i = 0; i < set.items.size(); ++i) {
    for (const Column& column : columns_) {
      if (column.bins[i] != column.usual_bin) entries_.push_back(column.first_bin + column.bins[i]);
    }
    starts_.push_back(std::ssize(entries_));
  }
}

}  // namespace ordq
