#pragma once

#include <Eigen/Core>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace ordq {

using Index = Eigen::Index;

/// Row-major throughout: an item's row is contiguous, and no view needs a hidden copy.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::VectorXd;

/// A class for each item, counted from 0.
using Labels = std::vector<int>;
/// For each item the fold, pool, group or sample that it belongs to, counted from 0.
using Partition = std::vector<int>;
/// Row numbers. Those of a sample may repeat.
using Items = std::vector<int>;
using ItemsView = std::span<const int>;

template <class Container>
int count_of(const Container& container) {
  return static_cast<int>(container.size());
}

inline Items all_items(Index count) {
  Items items(count);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

/// `values[item]` for each item. An empty list, such as that of absent groups, stays empty.
template <class Value>
std::vector<Value> pick(const std::vector<Value>& values, ItemsView items) {
  if (values.empty()) return {};
  std::vector<Value> picked;
  picked.reserve(items.size());
  for (const int item : items) picked.push_back(values[item]);
  return picked;
}

inline std::vector<int> class_sizes(const Labels& labels, int classes) {
  std::vector<int> sizes(classes);
  for (const int label : labels) ++sizes[label];
  return sizes;
}

/// The positions at which each label stands.
inline std::vector<Items> items_by_label(const Labels& labels, int classes) {
  std::vector<Items> items(classes);
  for (int item = 0; item < count_of(labels); ++item) items[labels[item]].push_back(item);
  return items;
}

inline Vector as_vector(std::span<const int> counts) {
  return Eigen::Map<const Eigen::VectorXi>(counts.data(), count_of(counts)).cast<double>();
}

inline Matrix in_single_precision(const Matrix& matrix) {
  return matrix.cast<float>().cast<double>();
}

/// The columns of `left`, and then those of `right`, which may be empty.
inline Matrix side_by_side(const Matrix& left, const Matrix& right) {
  Matrix both(left.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  if (right.cols() > 0) both.rightCols(right.cols()) = right;
  return both;
}

template <class Dense>
auto span_of(Dense& dense) {
  return std::span(dense.data(), dense.size());
}

inline Vector vector_of(std::span<const double> values) {
  return Vector::Map(values.data(), count_of(values));
}

/// Kish's effective sample size, (sum w)^2 / sum w^2.
inline double effective_size(const Vector& weights) {
  return 1 / (weights / weights.sum()).squaredNorm();
}

}  // namespace ordq
