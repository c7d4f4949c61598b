#include "quantify/item_rows.hpp"

#include <string_view>
#include <unordered_map>

#include "numeric/kernels.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

Items first_twins(const Matrix& rows) {
  std::unordered_map<std::string_view, int> first(rows.rows());
  Items twins(rows.rows());
  for (int item = 0; item < rows.rows(); ++item) {
    const std::string_view bytes(reinterpret_cast<const char*>(rows.row(item).data()),
                                 rows.cols() * sizeof(double));
    twins[item] = first.try_emplace(bytes, item).first->second;
  }
  return twins;
}

}  // namespace

Vector ItemRows::mean(ItemsView items) const {
  Vector sum = Vector::Zero(width_);
  if (ones_per_item_ == 0) {
    kernels::sum_rows(dense_.data(), items, span_of(sum));
  } else {
    std::vector<int> counts(width_);
    for (const Index item : items) {
      for (int i = 0; i < ones_per_item_; ++i) ++counts[ones_[item * ones_per_item_ + i]];
    }
    sum = as_vector(counts);
  }
  return sum / count_of(items);
}

void ItemRows::add_row(int item, Vector& sum) const {
  if (ones_per_item_ == 0) sum += dense_.row(item);
  for (Index i = 0; i < ones_per_item_; ++i) ++sum[ones_[Index{item} * ones_per_item_ + i]];
}

Matrix ItemRows::packed() const {
  if (ones_per_item_ == 0) return dense_;
  return as_vector(ones_).reshaped<Eigen::RowMajor>(count_of(ones_) / ones_per_item_,
                                                    ones_per_item_);
}

ItemRows ItemRows::unpack(Matrix packed) const {
  if (ones_per_item_ == 0) return ItemRows(std::move(packed));
  Labels ones;
  for (const double column : span_of(packed)) ones.push_back(static_cast<int>(column));
  return {width_, std::move(ones), ones_per_item_};
}

void ItemRows::gather(ItemsView items, WeightedRows& rows) const {
  const Items& twins = first_twin_.get([&] { return first_twins(dense_); });
  static thread_local std::vector<int>
      counts;  // All 0 between calls, so no sample pays for the pool.
  if (counts.size() < twins.size()) counts.resize(twins.size());
  Items distinct;
  std::vector<double> weights;
  distinct.reserve(items.size());
  weights.reserve(items.size());
  for (const int item : items) {
    if (counts[twins[item]]++ == 0) distinct.push_back(twins[item]);
  }
  const double share = 1.0 / count_of(items);
  for (const int row : distinct) weights.push_back(share * std::exchange(counts[row], 0));
  rows.assign(dense_, distinct, weights);
}

void Sample::assign(const ItemRows& rows, ItemsView items) {
  rows_ = &rows;
  items_ = items;
  mean_.reset();
  size_ = count_of(items);
  support_ = nullptr;
}

void Sample::assign(Vector mean, double size, Support support) {
  rows_ = nullptr;
  mean_ = std::move(mean);
  size_ = size;
  support_ = std::move(support);
}

const Vector& Sample::mean() {
  if (!mean_) mean_ = rows_->mean(items_);
  return *mean_;
}

const Sample::Support& Sample::support() {
  if (support_) return support_;
  rows_->gather(items_, weighted_rows_);
  return support_ = [this](const Vector& mix, Vector& result) {
    weighted_rows_.support(mix, result);
  };
}

}  // namespace ordq
