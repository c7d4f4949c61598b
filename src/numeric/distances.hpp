#pragma once

#include <functional>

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

/// The squared distances of all pairs of a row and a fixed point, in tiles that fit the cache.
class PairTiles {
 public:
  PairTiles(const Matrix& points, const Partition& groups, int group_count);

  /// Some successive rows, against some successive points of one group.
  struct Tile {
    Index first_row;
    int group;
    Index first_point;  ///< Within the group.
    Matrix squares;
  };
  void for_each(const Matrix& rows, const std::function<void(Tile& tile)>& visit) const;
  [[nodiscard]] const Vector& group_sizes() const { return sizes_; }

 private:
  struct Batch {
    int group;
    Index first_point;
    SquaredDistances distances;
  };
  std::vector<Batch> batches_;
  Vector sizes_;
};

/// The mean Euclidean distance from a row to each group of points, in time rows x points.
class MeanEuclidean {
 public:
  MeanEuclidean(const Matrix& points, const Partition& groups, int group_count)
      : pairs_(points, groups, group_count) {}

  /// Rows x groups.
  [[nodiscard]] Matrix operator()(const Matrix& rows) const;

 private:
  PairTiles pairs_;
};

/// The kernel exp(-|row - point|^2 / (2 bandwidth^2)), for fixed points.
class GaussianKernel {
 public:
  GaussianKernel(const Matrix& points, const Partition& groups, int group_count, double bandwidth)
      : pairs_(points, groups, group_count), factor_(-0.5 / (bandwidth * bandwidth)) {}

  /// Rows x groups: its mean over the points of each group.
  [[nodiscard]] Matrix group_means(const Matrix& rows) const;
  /// Its sum over the rows, at each point. Needs all points in one group.
  [[nodiscard]] Vector point_sums(const Matrix& rows) const;

 private:
  void apply(Matrix& squares) const;

  PairTiles pairs_;
  double factor_;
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
