#include "quantify/item_rows.hpp"

#include <string_view>
#include <unordered_map>

#include "numeric/kernels.hpp"

namespace ordq {
namespace {

Items first_twins(const WeightedRows<float>::Rows& rows) {
  std::unordered_map<std::string_view, int> first(rows.rows());
  Items twins(rows.rows());
  for (int item = 0; item < rows.rows(); ++item) {
    const std::string_view bytes(reinterpret_cast<const char*>(rows.row(item).data()),
                                 rows.cols() * sizeof(float));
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
    constexpr int kWidestBytes = 32;  // Beyond it, adding the zeros takes longer than counting.
    const bool crowded = ones_per_item_ >= 4 && width_ <= Index{kWidestBytes} * ones_per_item_;
    sum = crowded ? sum_of_bytes(items) : sum_of_ones(items);
  }
  return sum / count_of(items);
}

Vector ItemRows::sum_of_ones(ItemsView items) const {
  std::vector<int> counts(width_);
  const int* ones = ones_.data();
  const Index each = ones_per_item_;
  for (const int item : items) {
    for (Index i = 0; i < each; ++i) ++counts[ones[item * each + i]];
  }
  return as_vector(counts);
}

Vector ItemRows::sum_of_bytes(ItemsView items) const {
  const ByteRows& rows = bytes_.get([&] {
    ByteRows made = ByteRows::Zero(count_of(ones_) / ones_per_item_, (width_ + 63) / 64 * 64);
    for (Index item = 0; item < made.rows(); ++item) {
      for (const int column : std::span(ones_).subspan(item * ones_per_item_, ones_per_item_))
        made(item, column) = 1;
    }
    return made;
  });
  std::vector<int> counts(rows.cols());
  kernels::count_rows(rows.data(), items, counts);
  return as_vector(counts).head(width_);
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
  const auto& [rounded, twins] = rounded_.get([&] {
    Rounded made{.rows = WeightedRows<float>::rounded(dense_), .first_twin = {}};
    made.first_twin = first_twins(made.rows);
    return made;
  });
  // All 0 between calls, so no sample pays for the pool.
  static thread_local std::vector<int> all_counts;
  if (all_counts.size() < twins.size()) all_counts.resize(twins.size());
  int* counts = all_counts.data();
  Items distinct(items.size() + 1);
  std::size_t found = 0;
  for (const int item : items) {  // Without a branch, which could not be predicted.
    distinct[found] = twins[item];
    found += counts[twins[item]]++ == 0 ? 1 : 0;
  }
  distinct.resize(found);
  std::vector<double> weights(found);
  const double share = 1.0 / count_of(items);
  for (std::size_t i = 0; i < found; ++i)
    weights[i] = share * std::exchange(counts[distinct[i]], 0);
  rows.assign(rounded.middleCols(first, width), distinct, weights);
}

}  // namespace ordq
