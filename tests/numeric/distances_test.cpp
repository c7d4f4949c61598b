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

}  // namespace ordq::testing
