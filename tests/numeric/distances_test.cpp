#include "numeric/distances.hpp"

#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("mean distances equal those of all pairs, with ties and far from the origin") {
  Rng rng(std::uint64_t{11});
  const Matrix points = (2 * random_matrix(rng, 600, 5)).array().round() + 1e6;
  Matrix rows = random_matrix(rng, 70, 5).array() * 4 + 1e6;
  rows.topRows(10) = points.topRows(10);
  Labels groups(600);
  for (int& group : groups) group = std::min(rng.below(5), 2);
  const std::vector<int> sizes = class_sizes(groups, 3);
  Matrix manhattan = Matrix::Zero(70, 3);
  Matrix euclidean = manhattan;
  for (int i = 0; i < 70; ++i) {
    for (int j = 0; j < 600; ++j) {
      manhattan(i, groups[j]) += (rows.row(i) - points.row(j)).lpNorm<1>() / sizes[groups[j]];
      euclidean(i, groups[j]) += (rows.row(i) - points.row(j)).norm() / sizes[groups[j]];
    }
  }
  CHECK(largest_gap(MeanManhattan(points, groups, 3)(rows), manhattan) < 1e-10);
  CHECK(largest_gap(MeanEuclidean(points, groups, 3)(rows), euclidean) < 1e-8);
}

TEST_CASE("a Gaussian kernel's means and sums equal those of all pairs, across tiles") {
  Rng rng(std::uint64_t{12});
  const Matrix points = random_matrix(rng, 600, 3);
  const Matrix rows = random_matrix(rng, 70, 3);
  Labels groups(600);
  for (int& group : groups) group = std::min(rng.below(4), 1);
  const std::vector<int> sizes = class_sizes(groups, 2);
  Matrix means = Matrix::Zero(70, 2);
  Vector sums = Vector::Zero(600);
  for (int i = 0; i < 70; ++i) {
    for (int j = 0; j < 600; ++j) {
      const double kernel = std::exp(-2 * (rows.row(i) - points.row(j)).squaredNorm());
      means(i, groups[j]) += kernel / sizes[groups[j]];
      sums[j] += kernel;
    }
  }
  CHECK(largest_gap(GaussianKernel(points, groups, 2, 0.5).group_means(rows), means) < 1e-13);
  CHECK(largest_gap(GaussianKernel(points, Labels(600), 1, 0.5).point_sums(rows), sums) < 1e-12);
}

}  // namespace ordq::testing
