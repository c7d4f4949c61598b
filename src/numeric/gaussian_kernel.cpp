#include "numeric/gaussian_kernel.hpp"

#include <algorithm>
#include <numbers>

#include "numeric/kernels.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

constexpr Index kRowsInTile = kernels::kTileRows<float>;

/// The squares of smaller differences would be slow subnormal numbers.
GaussianKernel::Floats rounded_coordinates(const Matrix& scaled) {
  constexpr double kNegligible = 1e-10;
  return (scaled.array().abs() < kNegligible).select(0, scaled).cast<float>();
}

}  // namespace

GaussianKernel::GaussianKernel(double bandwidth) : scale_(1 / (std::numbers::sqrt2 * bandwidth)) {}

GaussianKernel::Points GaussianKernel::points(const Matrix& matrix) const {
  return {.coordinates = rounded_coordinates(scale_ * matrix)};
}

GaussianKernel::Rows GaussianKernel::rows(const Matrix& matrix) const {
  const Index tiles = (matrix.rows() + kRowsInTile - 1) / kRowsInTile;
  Rows rows{.count = matrix.rows(), .tiles = Floats::Zero(tiles * matrix.cols(), kRowsInTile)};
  for (Index tile = 0; tile < tiles; ++tile) {
    const Index count = std::min(kRowsInTile, matrix.rows() - tile * kRowsInTile);
    rows.tiles.block(tile * matrix.cols(), 0, matrix.cols(), count) =
        rounded_coordinates(scale_ * matrix.middleRows(tile * kRowsInTile, count)).transpose();
  }
  return rows;
}

Vector GaussianKernel::sums(const Rows& rows, const Points& points) {
  const Index width = points.coordinates.cols();
  Eigen::VectorXf nearest(rows.tiles.size() / width);
  Eigen::VectorXf scaled_sums(nearest.size());
  for (Index first = 0; first < rows.count; first += kRowsInTile) {
    kernels::sum_gaussians({.tile = rows.tiles.data() + first * width,
                            .points = points.coordinates.data(),
                            .count = points.coordinates.rows(),
                            .width = width,
                            .nearest = &nearest[first],
                            .sums = &scaled_sums[first]});
  }
  Vector sums = -nearest.head(rows.count).cast<double>();
  kernels::exponentiate(span_of(sums));
  return sums.cwiseProduct(scaled_sums.head(rows.count).cast<double>());
}

Matrix GaussianKernel::sums(const Rows& rows, const Points& points, const Matrix& weights) {
  constexpr Index kPointsAtOnce = 128;  // Their kernels and weights stay in the cache.
  const Index width = points.coordinates.cols();
  Matrix sums = Matrix::Zero(weights.rows(), rows.count);
  for (Index point = 0; point < weights.cols(); point += kPointsAtOnce) {
    const Matrix own = weights.middleCols(point, std::min(kPointsAtOnce, weights.cols() - point));
    Matrix values(own.cols(), kRowsInTile);
    for (Index first = 0; first < rows.count; first += kRowsInTile) {
      kernels::gaussian_exponents({.tile = rows.tiles.data() + first * width,
                                   .points = &points.coordinates(point, 0),
                                   .count = values.rows(),
                                   .width = width},
                                  values.data());
      kernels::exponentiate(span_of(values));
      const Index count = std::min(kRowsInTile, rows.count - first);
      add_product(own, values.leftCols(count), sums.middleCols(first, count));
    }
  }
  return sums;
}

}  // namespace ordq
