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

ItemRows ItemRows::side_by_side(int parts, const std::function<ItemRows(int)>& part) {
  Matrix joined;
  Index width = 0;
  int ones = 0;
  for (int number = 0; number < parts; ++number) {
    const ItemRows own = part(number);
    Matrix packed = own.packed();
    if (own.ones_per_item_ > 0) packed.array() += static_cast<double>(width);
    if (number == 0) joined.resize(packed.rows(), parts * packed.cols());
    joined.middleCols(number * packed.cols(), packed.cols()) = packed;
    width += own.width_;
    ones += own.ones_per_item_;
  }
  return ItemRows(width, Labels(), ones).unpack(std::move(joined));
}

Vector ItemRows::mean(ItemsView items) const {
  Vector sum = Vector::Zero(width_);
  if (sum_) {
    sum = sum_(dense_(items, Eigen::all));
  } else if (ones_per_item_ == 0) {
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
  if (sum_) {
    sum += sum_(dense_.row(item));
  } else if (ones_per_item_ == 0) {
    sum += dense_.row(item);
  }
  for (Index i = 0; i < ones_per_item_; ++i) ++sum[ones_[Index{item} * ones_per_item_ + i]];
}

Matrix ItemRows::packed() const {
  if (ones_per_item_ == 0) return dense_;
  return as_vector(ones_).reshaped<Eigen::RowMajor>(count_of(ones_) / ones_per_item_,
                                                    ones_per_item_);
}

ItemRows ItemRows::unpack(Matrix packed) const {
  if (sum_) return {width_, std::move(packed), sum_};
  if (ones_per_item_ == 0) return ItemRows(std::move(packed));
  Labels ones;
  for (const double column : span_of(packed)) ones.push_back(static_cast<int>(column));
  return {width_, std::move(ones), ones_per_item_};
}

void ItemRows::gather(ItemsView items, Index first, Index width, WeightedRows<float>& rows) const {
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
  rows.assign(dense_.middleCols(first, width), distinct, weights);
}

void Sample::assign(const ItemRows& rows, ItemsView items) {
  rows_ = &rows;
  items_ = items;
  width_ = rows.width();
  mean_.reset();
  size_ = count_of(items);
  support_ = nullptr;
  gathered_.reset();
}

void Sample::assign(Vector mean, double size, Stream stream) {
  rows_ = nullptr;
  width_ = mean.size();
  stream_ = std::move(stream);
  mean_ = std::move(mean);
  size_ = size;
  support_ = nullptr;
}

Sample Sample::part(int number, int parts) {
  Sample own;
  own.rows_ = rows_;
  own.items_ = items_;
  own.width_ = width_ / parts;
  own.first_column_ = first_column_ + number * own.width_;
  own.stream_ = stream_;
  own.mean_ = mean().segment(number * own.width_, own.width_);
  own.size_ = size_;
  return own;
}

const Vector& Sample::mean() {
  if (!mean_) mean_ = rows_->mean(items_);
  return *mean_;
}

const Sample::Support& Sample::support() {
  if (support_) return support_;
  if (rows_ != nullptr) {
    rows_->gather(items_, first_column_, width_, weighted_rows_);
    return support_ = [this](const Vector& mix, Vector& result) {
      weighted_rows_.support(mix, result);
    };
  }
  return support_ = [this](const Vector& mix, Vector& result) {
    result.setZero(mix.size());
    Vector own;
    for_each_block([&](MatrixView block) {
      weighted_rows_.assign(block, all_items(block.rows()), std::vector(block.rows(), 1 / size_));
      weighted_rows_.support(mix, own);
      result += own;
    });
  };
}

void Sample::for_each_block(const Visit& visit) {
  if (rows_ == nullptr)
    return stream_([&](MatrixView block) { visit(block.middleCols(first_column_, width_)); });
  if (!gathered_) {
    gathered_.emplace(count_of(items_), width_);
    for (Index i = 0; const int item : items_)
      gathered_->row(i++) = rows_->dense().row(item).segment(first_column_, width_);
  }
  visit(*gathered_);
}

}  // namespace ordq
