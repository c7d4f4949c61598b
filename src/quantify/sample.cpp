#include "quantify/sample.hpp"

#include <stdexcept>

namespace ordq {
namespace {

double checked_effective_size(const Vector& weights) {
  if (!weights.allFinite() || weights.minCoeff() < 0 || weights.maxCoeff() == 0)
    throw std::invalid_argument("a sample's weights must be finite, not negative, and not all 0");
  return effective_size(weights);
}

}  // namespace

void Sample::assign(const ItemRows& rows, ItemsView items, std::span<const double> weights) {
  if (!weights.empty() && weights.size() != items.size())
    throw std::invalid_argument("a sample needs a weight for all items, or for none");
  weights_ = weights;
  rows_ = &rows;
  items_ = items;
  width_ = rows.width();
  mean_.reset();
  size_ = weights.empty() ? count_of(items) : checked_effective_size(vector_of(weights));
  members_ = rows.members();
  support_ = nullptr;
  gathered_.reset();
}

void Sample::assign(Vector mean, double size, Stream stream, int members) {
  rows_ = nullptr;
  weights_ = {};
  width_ = mean.size();
  stream_ = std::move(stream);
  mean_ = std::move(mean);
  size_ = size;
  members_ = members;
  support_ = nullptr;
}

Sample Sample::part(int number, int parts) {
  Sample own;
  own.rows_ = rows_;
  own.items_ = items_;
  own.weights_ = weights_;
  own.width_ = width_ / parts;
  own.first_column_ = first_column_ + number * own.width_;
  own.stream_ = stream_;
  own.mean_ = mean().segment(number * own.width_, own.width_);
  own.size_ = size_;
  own.members_ = members_;
  return own;
}

const Vector& Sample::mean() {
  if (mean_) return *mean_;
  return mean_.emplace(rows_->mean(items_, weights()));
}

const Sample::Support& Sample::support() {
  if (support_) return support_;
  if (rows_ != nullptr && weights().empty()) {
    rows_->gather(items_, first_column_, width_, weighted_rows_);
    return support_ = [this](const Vector& mix, Vector& result) {
      weighted_rows_.support(mix, result);
    };
  }
  return support_ = [this](const Vector& mix, Vector& result) {
    result.setZero(mix.size());
    Vector own;
    for_each_block([&](MatrixView block, const Vector& relative) {
      std::vector shares(block.rows(), 1 / pooled_size());
      for (Index row = 0; row < relative.size(); ++row) shares[row] *= relative[row];
      weighted_rows_.assign(WeightedRows<float>::rounded(block), all_items(block.rows()), shares);
      weighted_rows_.support(mix, own);
      result += own;
    });
  };
}

void Sample::for_each_block(const Visit& visit) {
  if (rows_ == nullptr) {
    return stream_([&](MatrixView block, const Vector& relative) {
      visit(block.middleCols(first_column_, width_), relative);
    });
  }
  if (!gathered_) gathered_ = rows_->member_rows(items_, first_column_, width_);
  if (weights().empty()) return visit(*gathered_, {});
  const Vector own = vector_of(weights());
  visit(*gathered_, Matrix((own / own.mean()).replicate(1, members_)).reshaped<Eigen::RowMajor>());
}

}  // namespace ordq
