#pragma once

#include "core/types.hpp"

namespace ordq {

/// The kernel exp(-|row - point|^2 / (2 bandwidth^2)), for coordinates of at most about 1. It works
/// in single precision, but keeps the range of a double. The relative error of a sum is about
/// 1e-7 (1 + d / bandwidth^2), where d is the distance to the nearest point.
class GaussianKernel {
 public:
  using Floats = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  /// The two sides of the kernel, each laid out for `sums`.
  struct Rows {
    Index count;
    Floats tiles;
  };
  struct Points {
    Floats coordinates;
  };

  explicit GaussianKernel(double bandwidth);

  [[nodiscard]] Rows rows(const Matrix& matrix) const;
  [[nodiscard]] Points points(const Matrix& matrix) const;
  /// For each row, the sum over the points.
  [[nodiscard]] static Vector sums(const Rows& rows, const Points& points);
  /// Weightings x rows: the same under each row of `weights`, with each kernel evaluated once.
  [[nodiscard]] static Matrix sums(const Rows& rows, const Points& points, const Matrix& weights);

 private:
  double scale_;
};

}  // namespace ordq
