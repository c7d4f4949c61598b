#include "numeric/distances.hpp"

#include <algorithm>

#include "numeric/products.hpp"

namespace ordq {
namespace {

struct RankedValue {
  double value;
  int row;
};

std::vector<RankedValue> sorted_column(const Matrix& matrix, Index column) {
  std::vector<RankedValue> sorted(matrix.rows());
  for (int row = 0; row < matrix.rows(); ++row)
    sorted[row] = {.value = matrix(row, column), .row = row};
  // A merge sort, as it has fewer mispredicted branches, and keeps ties in one order everywhere.
  std::ranges::stable_sort(sorted, {}, &RankedValue::value);
  return sorted;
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

MeanEuclidean::MeanEuclidean(const Matrix& points, const Labels& groups, int group_count)
    : sizes_(as_vector(class_sizes(groups, group_count))) {
  constexpr std::size_t kTilePoints = 240;
  for (int group = 0; const Items& members : items_by_label(groups, group_count)) {
    for (std::size_t first = 0; first < members.size(); first += kTilePoints) {
      const ItemsView tile =
          ItemsView(members).subspan(first, std::min(kTilePoints, members.size() - first));
      tiles_.push_back({.group = group, .distances = SquaredDistances(points(tile, Eigen::all))});
    }
    ++group;
  }
}

Matrix MeanEuclidean::operator()(const Matrix& rows) const {
  constexpr Index kTileRows = 64;
  Matrix sums = Matrix::Zero(rows.rows(), sizes_.size());
  for (Index first = 0; first < rows.rows(); first += kTileRows) {
    const Index count = std::min(kTileRows, rows.rows() - first);
    for (const auto& [group, distances] : tiles_) {
      const Matrix squares = distances(rows.middleRows(first, count));
      for (Index i = 0; i < count; ++i) sums(first + i, group) += squares.row(i).cwiseSqrt().sum();
    }
  }
  return sums * sizes_.cwiseInverse().asDiagonal();
}

MeanManhattan::MeanManhattan(const Matrix& points, const Labels& groups, int group_count)
    : sizes_(as_vector(class_sizes(groups, group_count))) {
  for (Index column = 0; column < points.cols(); ++column) {
    const std::vector<RankedValue> sorted = sorted_column(points, column);
    Coordinate& coordinate =
        coordinates_.emplace_back(Coordinate{.origin = sorted[sorted.size() / 2].value,
                                             .values = {},
                                             .groups = {},
                                             .sums = Vector::Zero(group_count)});
    for (const auto [value, row] : sorted) {
      coordinate.values.push_back(value - coordinate.origin);
      coordinate.groups.push_back(groups[row]);
      coordinate.sums[groups[row]] += coordinate.values.back();
    }
  }
}

Matrix MeanManhattan::operator()(const Matrix& rows) const {
  Matrix sums = Matrix::Zero(rows.rows(), sizes_.size());
  for (Index column = 0; const Coordinate& coordinate : coordinates_) {
    Vector slopes = -sizes_;
    Vector offsets = coordinate.sums;
    std::size_t passed = 0;
    for (const auto [value, row] : sorted_column(rows, column++)) {
      const double x = value - coordinate.origin;
      for (; passed < coordinate.values.size() && coordinate.values[passed] < x; ++passed) {
        slopes[coordinate.groups[passed]] += 2;
        offsets[coordinate.groups[passed]] -= 2 * coordinate.values[passed];
      }
      sums.row(row) += x * slopes + offsets;
    }
  }
  return sums * sizes_.cwiseInverse().asDiagonal();
}

}  // namespace ordq
