#pragma once

#include "core/types.hpp"

namespace ordq {

/// Squared Euclidean distances to some fixed points, by a matrix product.
class SquaredDistances {
 public:
  explicit SquaredDistances(const Matrix& points);

  /// Rows x points.
  [[nodiscard]] Matrix operator()(Matrix rows) const;

 private:
  Eigen::RowVectorXd
      origin_;      ///< The points are centred on it, to avoid catastrophic cancellation.
  Matrix columns_;  ///< -2 times each point.
  Eigen::RowVectorXd squares_;
};

/// The mean Euclidean distance from a row to each group of points, in time rows x points.
class MeanEuclidean {
 public:
  MeanEuclidean(const Matrix& points, const Partition& groups, int group_count);

  /// Rows x groups.
  [[nodiscard]] Matrix operator()(const Matrix& rows) const;

 private:
  /// Some points of one group, few enough for the cache.
  struct Batch {
    int group;
    SquaredDistances distances;
  };
  std::vector<Batch> batches_;
  Vector sizes_;
};

/// The mean Manhattan distance from a row to each group. It is a sum over the coordinates, and in
/// one coordinate
///   sum_i |x - v_i| = x (count below - count above) - (sum below - sum above),
/// so one sweep over sorted values serves all rows, in time (rows + points) log (rows + points).
class MeanManhattan {
 public:
  MeanManhattan(const Matrix& points, const Partition& groups, int group_count);

  [[nodiscard]] Matrix operator()(const Matrix& rows) const;

 private:
  struct Coordinate {
    double origin;  ///< The median; `values` are relative to it.
    std::vector<double> values;
    Partition groups;
    Vector sums;  ///< By group.
  };
  std::vector<Coordinate> coordinates_;
  Vector sizes_;
};

}  // namespace ordq
