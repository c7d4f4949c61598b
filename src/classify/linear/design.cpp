#include "classify/linear/design.hpp"

#include <algorithm>
#include <cmath>

namespace ordq {
namespace {

constexpr double kLeastSparseShare = 0.8;  // Of the items that have the feature's usual value.
constexpr int kItemsProbed = 200;

}  // namespace

// A systematic sample of items suffices: the shifts change the speed of a fit, not its optimum.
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

Design::Design(const Features& features, const Items& items)
    : given_sparse_(features.sparse().width) {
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
        sparse_.add(static_cast<int>(column), values[feature] - shifts_[feature]);
      ++column;
    }
    features.sparse().for_each(items[i], [&](int given, double value) {
      sparse_.add(static_cast<int>(first_given + given), value);
    });
    sparse_.end_row();
  }
  sparse_.width = columns();
}

kernels::SparseBlock Design::sparse_block(Index first, Index count) const {
  return {.starts = std::span(sparse_.starts).subspan(first, count + 1),
          .columns = sparse_.columns.data(),
          .values = sparse_.values.data()};
}

void Design::apply(Index first, const Matrix& weights, MatrixBlock outputs) const {
  if (outputs.cols() == 1) {
    kernels::add_dots(&dense_(first, 0), all_items(outputs.rows()),
                      span_of(weights).first(dense_.cols()), outputs.data());
  } else {
    add_product(dense_.middleRows(first, outputs.rows()), weights.topRows(dense_.cols()), outputs);
  }
  if (sparse_.values.empty()) return;
  kernels::add_sparse_product(sparse_block(first, outputs.rows()), outputs.cols(), weights.data(),
                              outputs.data());
}

void Design::apply_transposed(Index first, MatrixView outputs, Matrix& sums) const {
  const auto block = dense_.middleRows(first, outputs.rows());
  if (outputs.cols() == 1) {  // As a row, the sums fill the vector lanes.
    add_transposed_product(outputs, block, Eigen::Map<Matrix>(sums.data(), 1, dense_.cols()));
  } else {
    add_transposed_product(block, outputs, sums.topRows(dense_.cols()));
  }
  if (sparse_.values.empty()) return;
  kernels::add_transposed_sparse_product(sparse_block(first, outputs.rows()), outputs.cols(),
                                         outputs.data(), sums.data());
}

// Systematic sampling in proportion to the weights: light items pass theirs on, until it makes a
// row worth adding. A rare feature may rest on a few light items, so all of those are kept.
Matrix Design::weighted_gram(const Vector& item_weights) const {
  constexpr double kRowsPerColumn = 50;
  const double least_weight =
      has_rare_features() ? 1e-4 * item_weights.mean()
                          : item_weights.sum() / kRowsPerColumn / static_cast<double>(columns());
  const Index width = dense_.cols();
  Matrix lower = Matrix::Zero(columns(), columns());
  Matrix slab(kGramSlabRows, width);
  Index filled = 0;
  double passed_on = 0;
  for (Index i = 0; i < rows(); ++i) {
    double weight = item_weights[i];
    if (weight <= least_weight) {
      passed_on += weight;
      if (passed_on <= least_weight) continue;
      weight = least_weight;
      passed_on -= weight;
    }
    slab.row(filled++) = std::sqrt(weight) * dense_.row(i);
    if (filled == slab.rows()) add_lower_gram(slab.topRows(std::exchange(filled, 0)), lower);
    for (std::int64_t a = sparse_.starts[i]; a < sparse_.starts[i + 1]; ++a) {
      const double factor = weight * sparse_.values[a];
      double* sums = &lower(sparse_.columns[a], 0);
      add_multiple(factor, &dense_(i, 0), width, sums);
      for (std::int64_t b = sparse_.starts[i]; b <= a; ++b)
        sums[sparse_.columns[b]] += factor * sparse_.values[b];
    }
  }
  add_lower_gram(slab.topRows(filled), lower);
  return lower.selfadjointView<Eigen::Lower>();
}

std::pair<Matrix, Matrix> Design::weighted_moments(const Matrix& item_weights) const {
  Matrix sums = Matrix::Zero(columns(), item_weights.cols());
  Matrix squares = sums;
  Matrix squared_rows;
  for (Index first = 0; first < rows(); first += block_rows()) {
    const auto weights = item_weights.middleRows(first, std::min(block_rows(), rows() - first));
    apply_transposed(first, weights, sums);
    squared_rows = dense_.middleRows(first, weights.rows()).cwiseAbs2();
    add_transposed_product(squared_rows, weights, squares.topRows(dense_.cols()));
  }
  for (Index i = 0; i < rows(); ++i) {
    sparse_.for_each(i, [&](int column, double value) {
      add_multiple(value * value, &item_weights(i, 0), squares.cols(), &squares(column, 0));
    });
  }
  return {std::move(sums), std::move(squares)};
}

Vector Design::origin() const {
  Vector row = Vector::Zero(columns());
  row.head(intercept()) = -shifts_(dense_features_);
  row[intercept()] = 1;
  row.tail(count_of(sparse_features_)) = -shifts_(sparse_features_);
  return row;
}

double Design::entries_per_row() const {
  return static_cast<double>(dense_.size() + std::ssize(sparse_.values)) /
         static_cast<double>(rows());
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
