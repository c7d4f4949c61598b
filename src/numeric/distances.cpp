#include "numeric/distances.hpp"

#include <algorithm>

#include "numeric/kernels.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

/// The positions of `ranks`, which are at most `highest`, in ascending order of rank.
Items counting_order(const std::vector<int>& ranks, int highest) {
  Items starts(highest + 2);
  for (const int rank : ranks) ++starts[rank + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Items order(ranks.size());
  for (int i = 0; i < count_of(ranks); ++i) order[starts[ranks[i]]++] = i;
  return order;
}

}  // namespace

SquaredDistances::SquaredDistances(const Matrix& points) : origin_(points.colwise().mean()) {
  const Matrix centred = points.rowwise() - origin_;
  columns_ = -2 * centred.transpose();
  squares_ = centred.rowwise().squaredNorm().transpose();
}

Matrix SquaredDistances::operator()(Matrix rows) const {
  rows.rowwise() -= origin_;
  Matrix result(rows.rows(), squares_.size());
  for (Index i = 0; i < rows.rows(); ++i)
    result.row(i) = squares_.array() + rows.row(i).squaredNorm();
  add_product(rows, columns_, result);
  result = result.cwiseMax(0);
  return result;
}

MeanEuclidean::MeanEuclidean(const Matrix& points, const Partition& groups, int group_count)
    : sizes_(as_vector(class_sizes(groups, group_count))) {
  constexpr int kBatchPoints = 240;
  for (int group = 0; const Items& members : items_by_label(groups, group_count)) {
    for (int first = 0; first < count_of(members); first += kBatchPoints) {
      const ItemsView batch =
          ItemsView(members).subspan(first, std::min(kBatchPoints, count_of(members) - first));
      batches_.push_back(
          {.group = group, .distances = SquaredDistances(points(batch, Eigen::all))});
    }
    ++group;
  }
}

Matrix MeanEuclidean::operator()(const Matrix& rows) const {
  constexpr Index kBatchRows = 64;
  Matrix sums = Matrix::Zero(rows.rows(), sizes_.size());
  for (Index first = 0; first < rows.rows(); first += kBatchRows) {
    const Index count = std::min(kBatchRows, rows.rows() - first);
    for (const auto& [group, distances] : batches_) {
      const Matrix squares = distances(rows.middleRows(first, count));
      for (Index i = 0; i < count; ++i) sums(first + i, group) += squares.row(i).cwiseSqrt().sum();
    }
  }
  return sums * sizes_.cwiseInverse().asDiagonal();
}

MeanManhattan::MeanManhattan(const Matrix& points, const Partition& groups, int group_count)
    : sizes_(as_vector(class_sizes(groups, group_count))) {
  for (Index column = 0; column < points.cols(); ++column) {
    std::vector<std::pair<double, int>> sorted(points.rows());
    for (int row = 0; row < points.rows(); ++row) sorted[row] = {points(row, column), groups[row]};
    std::ranges::stable_sort(sorted, {}, &std::pair<double, int>::first);
    Coordinate& coordinate =
        coordinates_.emplace_back(Coordinate{.origin = sorted[sorted.size() / 2].first,
                                             .values = {},
                                             .groups = {},
                                             .sums = Vector::Zero(group_count)});
    for (const auto& [value, group] : sorted) {
      coordinate.values.push_back(value - coordinate.origin);
      coordinate.groups.push_back(group);
      coordinate.sums[group] += coordinate.values.back();
    }
  }
}

Matrix MeanManhattan::operator()(const Matrix& rows) const {
  constexpr int kRowsAhead = 8;  // Rows are read in random order, so they are prefetched.
  const Index groups = sizes_.size();
  Matrix sums = Matrix::Zero(rows.rows(), groups);
  for (Index column = 0; const Coordinate& coordinate : coordinates_) {
    const Vector x = rows.col(column++).array() - coordinate.origin;
    std::vector<int> ranks(x.size());
    kernels::rank(coordinate.values, span_of(x), ranks.data());
    const Items order = counting_order(ranks, count_of(coordinate.values));
    Vector slopes = -sizes_;
    Vector offsets = coordinate.sums;
    for (int i = 0, passed = 0; i < count_of(order); ++i) {
      const double* soon = &sums(order[std::min(i + kRowsAhead, count_of(order) - 1)], 0);
      __builtin_prefetch(soon);
      __builtin_prefetch(soon + groups - 1);
      const int row = order[i];
      for (const int rank = ranks[row]; passed < rank; ++passed) {
        slopes[coordinate.groups[passed]] += 2;
        offsets[coordinate.groups[passed]] -= 2 * coordinate.values[passed];
      }
      sums.row(row) += x[row] * slopes + offsets;
    }
  }
  return sums * sizes_.cwiseInverse().asDiagonal();
}

}  // namespace ordq
