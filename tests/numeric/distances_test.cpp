#include "numeric/distances.hpp"

#include "numeric/gaussian_kernel.hpp"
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

TEST_CASE("a Gaussian kernel's sums equal those of all pairs, even far below a float's range") {
  Rng rng(std::uint64_t{12});
  const Matrix points = random_matrix(rng, 601, 3) / 4;
  const Matrix rows = random_matrix(rng, 70, 3) / 2;
  for (const double bandwidth : {0.5, 0.04}) {
    const GaussianKernel kernel(bandwidth);
    const Vector sums = GaussianKernel::sums(kernel.rows(rows), kernel.points(points));
    for (Index i = 0; i < rows.rows(); ++i) {
      const Eigen::ArrayXd squares = (points.rowwise() - rows.row(i)).rowwise().squaredNorm();
      const double exact = (-squares / (2 * bandwidth * bandwidth)).exp().sum();
      CHECK(std::abs(sums[i] / exact - 1) < 3e-7 / (bandwidth * bandwidth));
    }
    CHECK((sums.minCoeff() < 1e-50) == (bandwidth < 0.1));
    const Matrix last = rows.bottomRows(1);  // A row's sum does not depend on the others.
    CHECK(GaussianKernel::sums(kernel.rows(last), kernel.points(points))[0] == sums[69]);
  }
}

}  // namespace ordq::testing
