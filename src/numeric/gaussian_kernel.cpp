#include "numeric/gaussian_kernel.hpp"

#include <algorithm>
#include <numbers>

#include "numeric/kernels.hpp"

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

}  // namespace ordq
