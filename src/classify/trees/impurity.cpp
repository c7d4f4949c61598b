#include "classify/trees/impurity.hpp"

#include <algorithm>
#include <cmath>

namespace ordq {

NodeClasses::NodeClasses(const Strata& strata, Vector class_weights, Criterion criterion)
    : weights_(std::move(class_weights)),
      weighted_logs_(weights_.array() * weights_.array().log()),
      criterion_(criterion),
      is_plain_gini_(criterion == Criterion::kGini && weights_.isOnes(0)),
      slots_(strata.classes),
      left_(strata.classes) {
  if (criterion != Criterion::kEntropy) return;
  count_logs_.resize(std::ranges::max(strata.sizes()) + 1);
  for (int count = 1; count < count_of(count_logs_); ++count)
    count_logs_[count] = count * std::log(count);
}

void NodeClasses::assign(std::span<const int> counts) {
  labels_.resize(counts.size());
  int used = 0;
  for (int label = 0; label < count_of(counts); ++label) {
    slots_[label] = used;
    labels_[used] = label;
    used += static_cast<int>(counts[label] > 0);
  }
  labels_.resize(used);
  counts_.clear();
  size_ = 0;
  squares_ = 0;
  for (const int label : labels_) {
    const int count = counts_.emplace_back(counts[label]);
    size_ += count;
    squares_ += std::int64_t{count} * count;
  }
}

// With class masses m_j that sum to m: Gini is m - sum(m_j^2) / m, and entropy is
// m ln m - sum(m_j ln m_j). Both come from whole counts afresh, so equal cuts tie exactly.
template <class Count>
double NodeClasses::impurity_of(Count count_in_slot) const {
  double mass = 0;
  double sum = 0;
  for (int slot = 0; const int label : labels_) {
    const auto count = static_cast<int>(count_in_slot(slot++));
    const double part = weights_[label] * count;
    mass += part;
    sum += criterion_ == Criterion::kGini
               ? part * part
               : weights_[label] * count_logs_[count] + weighted_logs_[label] * count;
  }
  return criterion_ == Criterion::kGini ? gini(mass, sum) : mass * std::log(mass) - sum;
}

double NodeClasses::impurity() const {
  return impurity_of([&](int slot) { return counts_[slot]; });
}

double NodeClasses::weighted_split_impurity() const {
  return impurity_of([&](int slot) { return left_[slot]; }) +
         impurity_of([&](int slot) { return counts_[slot] - left_[slot]; });
}

}  // namespace ordq
