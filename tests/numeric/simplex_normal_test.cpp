#include "numeric/simplex_normal.hpp"

#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("a normal density on the simplex has the moments that importance sampling finds") {
  constexpr int kDraws = 100'000;
  constexpr int kClasses = 4;
  Rng rng(std::uint64_t{3});
  for (const double strength : {0.0, 3.0, 10.0}) {
    CAPTURE(strength);
    const Matrix root = strength * random_matrix(rng, 2, kClasses);
    const Matrix precision = root.transpose().lazyProduct(root);
    const SimplexNormal density{.precision = precision,
                                .pull = precision * Eigen::Vector4d(0.6, 0.5, 0, -0.1)};
    double total = 0;
    Vector sum = Vector::Zero(kClasses);
    Vector squares = sum;
    Vector x(kClasses);
    for (int draw = 0; draw < kDraws; ++draw) {
      for (double& entry : x) entry = -std::log(1 - rng.uniform());
      x /= x.sum();
      const double weight = std::exp(density.pull.dot(x) - x.dot(precision * x) / 2);
      total += weight;
      sum += weight * x;
      squares += weight * x.cwiseAbs2();
    }
    const Vector deviations = (squares / total - (sum / total).cwiseAbs2()).cwiseSqrt();
    const SimplexMoments moments = moments_of(density);
    CHECK(moments.converged);
    CHECK(largest_gap(moments.mean, sum / total) < 0.015);
    CHECK(largest_gap(moments.covariance.diagonal().cwiseSqrt().cwiseQuotient(deviations),
                      Vector::Ones(kClasses)) < 0.15);
  }
}

TEST_CASE("a density that peaks far outside the simplex has its mean at the nearest corner") {
  const SimplexMoments moments = moments_of(
      {.precision = 1e8 * Matrix::Identity(3, 3), .pull = 1e8 * Eigen::Vector3d(2, -0.5, -0.5)});
  CHECK(largest_gap(moments.mean, Eigen::Vector3d(1, 0, 0)) < 1e-5);
  CHECK(moments.covariance.diagonal().minCoeff() > 0);
}

}  // namespace ordq::testing
