#pragma once

#include <cstdint>

#include "classify/classifier.hpp"

namespace ordq {

/// Items with each feature cut into bins of about equal weight. A histogram has the
/// bins of all features, one feature after the other.
class BinnedItems {
 public:
  static constexpr int kMostBins = 256;

  struct Column {
    int first_bin = 0;                 ///< In a histogram.
    int usual_bin = -1;                ///< One with most of the weight, which `bins_of` leaves out.
    Reals thresholds{};                ///< The highest value of each bin but the last.
    std::vector<std::uint8_t> bins{};  ///< Of the set's items, and then of the watched ones.
  };

  /// `weights` has an entry for each of the set's items. The `watched` ones do not shape the bins.
  BinnedItems(const TrainingSet& set, const Vector& weights, ItemsView watched);

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] int histogram_size() const { return histogram_size_; }
  /// Where in a histogram the set's item at this position counts.
  [[nodiscard]] std::span<const int> bins_of(int position) const {
    return {entries_.data() + starts_[position], entries_.data() + starts_[position + 1]};
  }

 private:
  std::vector<Column> columns_;
  int histogram_size_ = 0;
  std::vector<std::int64_t> starts_{0};
  std::vector<int> entries_;
};

}  // namespace ordq
