#include "core/random.hpp"
#include "infer/joint/series.hpp"
#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"
#include "quantify/bayes/error_regression.hpp"
#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("the smoother of a series is the conditioning of a Gaussian process") {
  const Reals times{0, 1, 1.5, 7, 8, 0, 2};  // The last two are a series of their own.
  const int count = count_of(times);
  constexpr double kSystematic = 0.7;
  constexpr double kMemory = 3;
  Rng rng(std::uint64_t{2});
  std::vector<SeriesStep> steps;
  steps.reserve(count);
  for (int i = 0; i < count; ++i)
    steps.push_back({.gap = times[i] > 0 ? std::optional(times[i] - times[i - 1]) : std::nullopt,
                     .variance = 0.5 + rng.uniform(),
                     .observed = Vector::Constant(1, rng.normal()),
                     .noise = i == 2 ? HUGE_VAL : 0.1 + rng.uniform()});
  Matrix prior(count, count);
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < count; ++j)
      prior(i, j) = (i < 5) != (j < 5)
                        ? 0
                        : kSystematic * std::sqrt(steps[i].variance * steps[j].variance) *
                              std::exp(-std::abs(times[i] - times[j]) / kMemory);
  }
  const Items seen{0, 1, 3, 4, 5, 6};
  Matrix total = prior(seen, seen);
  Vector observed(count_of(seen));
  for (Index row = 0; const int i : seen) {
    total(row, row) += (1 - kSystematic) * steps[i].variance + steps[i].noise;
    observed[row++] = steps[i].observed[0];
  }
  const Cholesky factor(total);
  const Matrix gain = product(Matrix(prior(Eigen::all, seen)), gram(factor.inverse_factor()));

  const auto [log_likelihood, found] = smooth_series(steps, kSystematic, kMemory);
  CHECK(largest_gap(Vector(found.means.col(0)), Vector(gain * observed)) < 1e-9);
  CHECK(largest_gap(found.variances,
                    Vector((prior - product(gain, Matrix(prior(seen, Eigen::all)))).diagonal())) <
        1e-9);
  CHECK(log_likelihood ==
        doctest::Approx(-(observed.dot(factor.solve(observed)) + factor.log_determinant()) / 2));
}

TEST_CASE("the regression of errors finds their coefficients and their scale through noise") {
  Rng rng(std::uint64_t{4});
  const Vector change{{1, -1}};
  for (const double scale : {0.1, 5.0}) {
    std::vector<bayes::ObservedError> errors;
    for (int sample = 0; sample < 2000; ++sample) {
      const double direction = rng.normal();
      const Vector probes{{rng.normal(), rng.normal()}};
      const double noise = 0.002 * (1 + rng.below(3));
      const double error = 0.6 * direction + 0.02 + 0.03 * probes[1] +
                           std::sqrt(scale * 0.02 + noise) * rng.normal();
      errors.push_back({.features = {.directions = direction * change,
                                     .probes = probes,
                                     .claimed_variance = 0.02},
                        .error = error * change,
                        .noise = noise});
    }
    const bayes::ErrorRegression regression(errors, Vector::Ones(2), {});
    const auto [mean, variance] =
        regression.predict({.directions = change, .probes = Vector{{0, 2}}, .claimed_variance = 0});
    CHECK(std::abs(mean[0] - 0.68) < 3 * std::sqrt(variance));
    CHECK(variance < 0.01 * scale * 0.02);
    CHECK(mean.sum() == doctest::Approx(0));
    CHECK(std::abs(std::log(regression.own_scale() / scale)) < 0.25);  // Half a step of the grid.
  }
}

}  // namespace ordq::testing
