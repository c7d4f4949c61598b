#include "quantify/item_rows.hpp"

#include <ranges>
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
    if (own.ones_per_row_ > 0) packed.array() += static_cast<double>(width);
    if (number == 0) joined.resize(packed.rows(), parts * packed.cols());
    joined.middleCols(number * packed.cols(), packed.cols()) = packed;
    width += own.width_;
    ones += own.ones_per_row_;
  }
  return ItemRows(width, Labels(), ones).unpack(std::move(joined));
}

ItemRows ItemRows::of_members(int members, const std::function<ItemRows(int)>& member,
                              bool keeps_member_rows) {
  const ItemRows first = member(0);
  Matrix packed = first.packed();
  if (!keeps_member_rows && first.ones_per_row_ == 0 && !first.sum_) {
    for (int number = 1; number < members; ++number) packed += member(number).dense_;
    packed /= members;
    return ItemRows(std::move(packed));
  }
  const Index each = packed.cols();
  packed.conservativeResize(Eigen::NoChange, members * each);
  for (int number = 1; number < members; ++number)
    packed.middleCols(number * each, each) = member(number).packed();
  return first.unpack(std::move(packed));
}

ItemRows::ItemRows(const ItemRows& like, Matrix packed)
    : width_(like.width_), ones_per_row_(like.ones_per_row_), sum_(like.sum_) {
  if (ones_per_row_ > 0) {
    members_ = static_cast<int>(packed.cols() / ones_per_row_);
    ones_.reserve(packed.size());
    for (const double column : span_of(packed)) ones_.push_back(static_cast<int>(column));
    return;
  }
  const Index each = sum_ ? like.dense_.cols() : width_;
  members_ = static_cast<int>(packed.cols() / each);
  if (members_ > 1 && !sum_) {
    means_ = packed.leftCols(each);
    for (int number = 1; number < members_; ++number)
      means_ += packed.middleCols(number * each, each);
    means_ /= members_;
  }
  dense_ = std::move(packed);
  dense_.resize(dense_.rows() * members_, each);  // The size is the same, so the values stay.
}

Items ItemRows::positions_of(ItemsView items) const {
  Items positions;
  positions.reserve(items.size() * members_);
  for (const int item : items) {
    for (int member = 0; member < members_; ++member) positions.push_back(item * members_ + member);
  }
  return positions;
}

Matrix ItemRows::member_rows(ItemsView items, Index first, Index width) const {
  Matrix rows(count_of(items) * Index{members_}, width);
  for (Index row = 0; const int position : positions_of(items))
    rows.row(row++) = dense_.row(position).segment(first, width);
  return rows;
}

Vector ItemRows::mean(ItemsView items) const {
  Vector sum = Vector::Zero(width_);
  if (sum_) {
    sum = sum_(member_rows(items, 0, dense_.cols()), {}).transpose() / members_;
  } else if (ones_per_row_ == 0) {
    kernels::sum_rows(dense().data(), items, span_of(sum));
  } else {
    constexpr int kWidestBytes =
        32;  // For wider rows, counting the ones is faster than adding dense rows.
    const bool crowded = ones_per_row_ >= 4 && width_ <= Index{kWidestBytes} * ones_per_row_;
    sum = crowded ? sum_of_bytes(items) : sum_of_ones(items);
    sum /= members_;
  }
  return sum / count_of(items);
}

Vector ItemRows::sum_of_ones(ItemsView items) const {
  std::vector<int> counts(width_);
  const int* ones = ones_.data();
  const Index each = ones_per_item();
  for (const int item : items) {
    for (Index i = 0; i < each; ++i) ++counts[ones[item * each + i]];
  }
  return as_vector(counts);
}

Vector ItemRows::sum_of_bytes(ItemsView items) const {
  const ByteRows& rows = bytes_.get([&] {
    ByteRows made = ByteRows::Zero(count_of(ones_) / ones_per_row_, (width_ + 63) / 64 * 64);
    for (Index item = 0; item < made.rows(); ++item) {
      for (const int column : std::span(ones_).subspan(item * ones_per_row_, ones_per_row_))
        made(item, column) = 1;
    }
    return made;
  });
  std::vector<int> counts(rows.cols());
  kernels::count_rows(rows.data(), members_ == 1 ? items : ItemsView(positions_of(items)), counts);
  return as_vector(counts).head(width_);
}

Vector ItemRows::mean(ItemsView items, std::span<const double> weights) const {
  if (weights.empty()) return mean(items);
  Vector sum = Vector::Zero(width_);
  for (int i = 0; const double weight : weights) add_row(items[i++], sum, weight);
  return sum / vector_of(weights).sum();
}

Matrix ItemRows::means(const std::vector<Items>& lists, const Reals& weights) const {
  if (is_stored() || (lists.size() == 1 && weights.empty())) {
    Matrix found(count_of(lists), width_);
    for (Index i = 0; const Items& items : lists)
      found.row(i++) = mean(items, pick(weights, items));
    return found;
  }
  Items used;
  Items place(count(), -1);
  for (const int item : lists | std::views::join) {
    if (place[item] >= 0) continue;
    place[item] = count_of(used);
    used.push_back(item);
  }
  Matrix shares = Matrix::Zero(count_of(lists), count_of(used) * Index{members_});
  for (Index i = 0; const Items& items : lists) {
    auto own = shares.row(i++);
    for (const int item : items)
      own.segment(Index{place[item]} * members_, members_).array() +=
          weights.empty() ? 1 : weights[item];
    own /= own.sum();
  }
  return sum_(member_rows(used, 0, dense_.cols()), shares);
}

void ItemRows::add_row(int item, Vector& sum, double weight) const {
  if (sum_) {
    sum += sum_(dense_.middleRows(Index{item} * members_, members_),
                Matrix::Constant(1, members_, weight / members_))
               .transpose();
  } else if (ones_per_row_ == 0) {
    sum += weight * dense().row(item);
  }
  const Index each = ones_per_item();
  for (Index i = 0; i < each; ++i) sum[ones_[item * each + i]] += weight / members_;
}

int ItemRows::count() const {
  return static_cast<int>(ones_per_row_ > 0 ? count_of(ones_) / ones_per_item()
                                            : dense_.rows() / members_);
}

Matrix ItemRows::packed(ItemsView items) const {
  const Index width = packed_width() * members_;
  Matrix rows(count_of(items), width);
  for (Index row = 0; const int item : items) {
    double* first = rows.data() + width * row++;
    ones_per_row_ > 0 ? std::copy_n(ones_.data() + width * item, width, first)
                      : std::copy_n(dense_.data() + width * item, width, first);
  }
  return rows;
}

ItemRows ItemRows::unpack(Matrix packed) const { return {*this, std::move(packed)}; }

void ItemRows::gather(ItemsView items, Index first, Index width, WeightedRows<float>& rows) const {
  const auto& [rounded, twins] = rounded_.get([&] {
    Rounded made{.rows = WeightedRows<float>::rounded(dense_), .first_twin = {}};
    made.first_twin = first_twins(made.rows);
    return made;
  });
  // Reset to 0 after each call, so the cost is linear in the sample and not in the pool.
  static thread_local std::vector<int> all_counts;
  if (all_counts.size() < twins.size()) all_counts.resize(twins.size());
  int* counts = all_counts.data();
  const Items pooled = members_ > 1 ? positions_of(items) : Items();
  const ItemsView positions = members_ > 1 ? ItemsView(pooled) : items;
  Items distinct(positions.size() + 1);
  std::size_t found = 0;
  for (const int row : positions) {  // Without a branch, which could not be predicted.
    distinct[found] = twins[row];
    found += counts[twins[row]]++ == 0 ? 1 : 0;
  }
  distinct.resize(found);
  std::vector<double> weights(found);
  const double share = 1.0 / count_of(positions);
  for (std::size_t i = 0; i < found; ++i)
    weights[i] = share * std::exchange(counts[distinct[i]], 0);
  rows.assign(rounded.middleCols(first, width), distinct, weights);
}

}  // namespace ordq
