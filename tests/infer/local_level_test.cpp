#include "infer/joint/local_level.hpp"

#include "numeric/decompositions.hpp"
#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "support/support.hpp"

namespace ordq::testing {
namespace {

PairCovariance random_pair_covariance(Rng& rng) {
  return gram(random_matrix(rng, 3, 2)) + 0.01 * Matrix::Identity(2, 2);
}

TEST_CASE("the filter and the smoother agree with conditioning one large normal distribution") {
  constexpr Index kSteps = 7;
  constexpr Index kSecondSeries = 4;
  Rng rng(1);
  const LevelPrior prior{.start = {0.3, -1},
                         .start_covariance = random_pair_covariance(rng),
                         .wander = random_pair_covariance(rng)};
  const Vector times{{0, 1, 1, 4.5, 0, 2, 3}};
  std::vector<LevelStep> steps;
  Matrix of_levels = Matrix::Zero(2 * kSteps, 2 * kSteps);
  Matrix noise = of_levels;
  Vector surprise(2 * kSteps);
  for (Index i = 0; i < kSteps; ++i) {
    LevelStep& step = steps.emplace_back(LevelStep{
        .gap = {}, .observed = {rng.normal(), rng.normal()}, .noise = random_pair_covariance(rng)});
    if (i % kSecondSeries > 0) step.gap = times[i] - times[i - 1];
    noise.block(2 * i, 2 * i, 2, 2) = step.noise;
    surprise.segment(2 * i, 2) = step.observed - prior.start;
    for (Index j = 0; j < kSteps; ++j) {
      if (i / kSecondSeries == j / kSecondSeries)
        of_levels.block(2 * i, 2 * j, 2, 2) =
            prior.start_covariance + std::min(times[i], times[j]) * prior.wander;
    }
  }
  const Matrix whitening = Cholesky(of_levels + noise).inverse_factor();
  CHECK(log_likelihood(prior, steps) == doctest::Approx(whitening.diagonal().array().log().sum() -
                                                        (whitening * surprise).squaredNorm() / 2));

  const Vector means = of_levels * gram(whitening) * surprise;
  const Matrix covariance = of_levels - sandwich(of_levels, gram(whitening));
  const std::vector<SmoothedLevel> levels = smoothed_levels(prior, steps);
  for (Index i = 0; i < kSteps; ++i) {
    const auto& [mean, root, carried, renewed] = levels[i];
    CHECK(largest_gap(mean - prior.start, means.segment(2 * i, 2)) < 1e-8);
    CHECK(largest_gap(root * root.transpose(), covariance.block(2 * i, 2 * i, 2, 2)) < 1e-8);
    CHECK(largest_gap(carried * carried.transpose() + renewed * renewed.transpose(),
                      Matrix::Identity(2, 2)) < 1e-6);
    if (i > 0)
      CHECK(largest_gap(root * carried * levels[i - 1].root.transpose(),
                        covariance.block(2 * i, 2 * i - 2, 2, 2)) < 1e-8);
  }
}

TEST_CASE("moving onto the simplex keeps a combination of shares that is known exactly") {
  const Vector direction{{1, -2, 1}};  // It changes neither the sum nor the mean.
  Vector shares{{0.6, -0.1, 0.5}};
  move_onto_simplex(span_of(shares), direction * direction.transpose());
  CHECK(largest_gap(shares, Vector{{0.55, 0, 0.45}}) < 1e-12);
}

}  // namespace
}  // namespace ordq::testing
