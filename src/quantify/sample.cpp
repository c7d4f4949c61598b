#include "quantify/sample.hpp"

namespace ordq {

void Sample::assign(const ItemRows& rows, ItemsView items) {
  rows_ = &rows;
  items_ = items;
  width_ = rows.width();
  mean_.reset();
  size_ = count_of(items);
  members_ = rows.members();
  support_ = nullptr;
  gathered_.reset();
}

void Sample::assign(Vector mean, double size, Stream stream, int members) {
  rows_ = nullptr;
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
  own.width_ = width_ / parts;
  own.first_column_ = first_column_ + number * own.width_;
  own.stream_ = stream_;
  own.mean_ = mean().segment(number * own.width_, own.width_);
  own.size_ = size_;
  own.members_ = members_;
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
      weighted_rows_.assign(WeightedRows<float>::rounded(block), all_items(block.rows()),
                            std::vector(block.rows(), 1 / pooled_size()));
      weighted_rows_.support(mix, own);
      result += own;
    });
  };
}

void Sample::for_each_block(const Visit& visit) {
  if (rows_ == nullptr)
    return stream_([&](MatrixView block) { visit(block.middleCols(first_column_, width_)); });
  if (!gathered_) gathered_ = rows_->member_rows(items_, first_column_, width_);
  visit(*gathered_);
}

}  // namespace ordq
