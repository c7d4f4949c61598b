#include "classify/design.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/products.hpp"

namespace ordq {
namespace {

constexpr double kLeastSparseShare = 0.8;  // Of the items that have the feature's usual value.
constexpr int kItemsProbed = 200;

}  // namespace

// An even spread of items tells enough: the shifts change the speed of a fit, not its optimum.
void Design::choose_shifts(const Matrix& values, const Items& items) {
  Items probed(std::min(kItemsProbed, count_of(items)));
  for (std::size_t i = 0; i < probed.size(); ++i)
    probed[i] = items[i * items.size() / probed.size()];
  shifts_.resize(values.cols());
  for (int feature = 0; feature < values.cols(); ++feature) {
    Vector column = values(probed, feature);
    const double mean = column.mean();
    const auto middle = column.begin() + column.size() / 2;
    std::nth_element(column.begin(), middle, column.end());
    const bool sparse = (column.array() == *middle).cast<double>().mean() >= kLeastSparseShare;
    (sparse ? sparse_features_ : dense_features_).push_back(feature);
    shifts_[feature] = sparse ? *middle : mean;
  }
}

Design::Design(const Features& features, const Items& items) {
  choose_shifts(features.values(), items);
  const Index first_given = padded_width(intercept() + 1) + count_of(sparse_features_);
  for (Index feature = features.values().cols(); feature < features.width(); ++feature)
    sparse_features_.push_back(static_cast<int>(feature));
  shifts_.conservativeResizeLike(Vector::Zero(features.width()));
  dense_.setZero(count_of(items), padded_width(intercept() + 1));
  const ItemsView mostly_usual = ItemsView(sparse_features_).first(first_given - dense_.cols());
  for (Index i = 0; i < rows(); ++i) {
    const double* values = features.values().row(items[i]).data();
    Index column = 0;
    for (const int feature : dense_features_)
      dense_(i, column++) = values[feature] - shifts_[feature];
    dense_(i, column) = 1;
    column = dense_.cols();
    for (const int feature : mostly_usual) {
      if (values[feature] != shifts_[feature])
        entries_.push_back({.column = column, .value = values[feature] - shifts_[feature]});
      ++column;
    }
    features.sparse().for_each(items[i], [&](int given, double value) {
      entries_.push_back({.column = first_given + given, .value = value});
    });
    starts_.push_back(entries_.size());
  }
}

void Design::apply(Index first, const Matrix& weights, Matrix& outputs) const {
  add_product(dense_.middleRows(first, outputs.rows()), weights.topRows(dense_.cols()), outputs);
  for (Index i = 0; i < outputs.rows(); ++i) {
    for (const auto [column, value] : sparse_row(first + i)) {
      add_multiple(value, &weights(column, 0), outputs.cols(), &outputs(i, 0));
    }
  }
}

void Design::apply_transposed(Index first, const Matrix& outputs, Matrix& sums) const {
  const auto block = dense_.middleRows(first, outputs.rows());
  if (outputs.cols() == 1) {  // As a row, the sums fill the vector lanes.
    add_transposed_product(outputs, block, Eigen::Map<Matrix>(sums.data(), 1, dense_.cols()));
  } else {
    add_transposed_product(block, outputs, sums.topRows(dense_.cols()));
  }
  for (Index i = 0; i < outputs.rows(); ++i) {
    for (const auto [column, value] : sparse_row(first + i)) {
      add_multiple(value, &outputs(i, 0), outputs.cols(), &sums(column, 0));
    }
  }
}

Matrix Design::weighted_gram(const Vector& item_weights) const {
  const double negligible = 1e-4 * item_weights.mean();
  const Index width = dense_.cols();
  Matrix lower = Matrix::Zero(columns(), columns());
  Matrix slab(kGramSlabRows, width);
  Index filled = 0;
  for (Index i = 0; i < rows(); ++i) {
    if (item_weights[i] <= negligible) continue;
    slab.row(filled++) = std::sqrt(item_weights[i]) * dense_.row(i);
    if (filled == slab.rows()) add_lower_gram(slab.topRows(std::exchange(filled, 0)), lower);
    const std::span<const Entry> row = sparse_row(i);
    for (std::size_t a = 0; a < row.size(); ++a) {
      const double factor = item_weights[i] * row[a].value;
      double* sums = &lower(row[a].column, 0);
      add_multiple(factor, &dense_(i, 0), width, sums);
      for (const auto [column, value] : row.first(a + 1)) sums[column] += factor * value;
    }
  }
  add_lower_gram(slab.topRows(filled), lower);
  return lower.selfadjointView<Eigen::Lower>();
}

Vector Design::weighted_squares(const Vector& item_weights) const {
  Vector squares = Vector::Zero(columns());
  for (Index i = 0; i < rows(); ++i) {
    squares.head(dense_.cols()) += item_weights[i] * dense_.row(i).cwiseAbs2();
    for (const auto [column, value] : sparse_row(i))
      squares[column] += item_weights[i] * value * value;
  }
  return squares;
}

double Design::entries_per_row() const {
  return static_cast<double>(dense_.size() + std::ssize(entries_)) / static_cast<double>(rows());
}

Matrix Design::coefficients(const Matrix& weights) const {
  const Index features = shifts_.size();
  Matrix result(weights.cols(), features + 1);
  for (Index i = 0; const int feature : dense_features_) result.col(feature) = weights.row(i++);
  for (Index i = dense_.cols(); const int feature : sparse_features_)
    result.col(feature) = weights.row(i++);
  for (Index k = 0; k < result.rows(); ++k) {
    result(k, features) = weights(intercept(), k) - result.row(k).head(features).dot(shifts_);
  }
  return result;
}

}  // namespace ordq
