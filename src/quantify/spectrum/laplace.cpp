#include "quantify/spectrum/laplace.hpp"

#include <cmath>

#include "numeric/products.hpp"

namespace ordq {
namespace {

/// Subnormal numbers would slow the products, and so would the squares of tiny ones.
Matrix without_negligible(const Matrix& values) {
  return (values.array().abs() < 1e-100).select(0, values);
}

}  // namespace

Matrix Laplace::covariance() const { return gram(without_negligible(precision.inverse_factor())); }

CountLikelihood::CountLikelihood(const Folding& folding, const Vector& observed,
                                 const Background& background)
    : folding_(folding),
      observed_(observed),
      background_(background),
      weights_(folding.reached()) {}

void CountLikelihood::add_overdispersion(const Vector& log_counts) {
  weights_ = folding_.cell_weights(log_counts.array().exp(), background_.counts);
}

CountLikelihood::Expectation CountLikelihood::expect(const Vector& log_counts) const {
  Vector counts = folding_.response * log_counts.array().exp().matrix() + background_.counts;
  const double pull = background_.pull(observed_, counts, weights_);
  if (pull != 0) counts += pull * background_.error;
  counts = counts.cwiseMax(kLeastExpected);
  return {.counts = counts,
          .pull = pull,
          .inverse_deviations = weights_.cwiseQuotient(counts).cwiseSqrt()};
}

// With the background's standardised error u, the cells' covariance is I + uu'. This applies
// (I + uu')^(-1/2) = I - uu' / (t + sqrt t), where t = 1 + u'u.
Matrix CountLikelihood::whitened(Matrix changes, const Expectation& expected) const {
  if (background_.error.size() == 0) return changes;
  const Vector common = expected.inverse_deviations.cwiseProduct(background_.error);
  const double total = 1 + common.squaredNorm();
  changes -= common * (common.transpose() * changes).eval() / (total + std::sqrt(total));
  return changes;
}

Matrix CountLikelihood::sensitivities(const Vector& log_counts) const {
  const Expectation expected = expect(log_counts);
  return without_negligible(whitened(expected.inverse_deviations.asDiagonal() * folding_.response *
                                         log_counts.array().exp().matrix().asDiagonal(),
                                     expected));
}

Matrix CountLikelihood::per_count(const Matrix& derivatives, const Vector& log_counts) const {
  const Expectation expected = expect(log_counts);
  return whitened(derivatives.transpose(), expected).transpose() *
         expected.inverse_deviations.asDiagonal();
}

Laplace CountLikelihood::posterior(const DensityPrior::Normal& prior, Vector start) const {
  constexpr int kMostSteps = 100;
  constexpr int kMostHalvings = 30;
  constexpr double kLongestStep = 4;
  constexpr double kLeastDecrease = 1e-3;
  const auto loss_at = [&](const Vector& point) {
    const Expectation expected = expect(point);
    return (weights_.dot(deviances(observed_, expected.counts)) + expected.pull * expected.pull +
            (prior.root * (point - prior.mean)).squaredNorm()) /
           2;
  };
  const Matrix prior_precision = gram(prior.root);
  Vector mode = std::move(start);
  double loss = loss_at(mode);
  for (int number = 1;; ++number) {
    const Vector excess = weights_.array() * (observed_.array() / expect(mode).counts.array() - 1);
    const Vector descent =
        (folding_.response.transpose() * excess).cwiseProduct(mode.array().exp().matrix()) -
        prior.root.transpose() * (prior.root * (mode - prior.mean));
    Cholesky precision(gram(sensitivities(mode)) + prior_precision);
    Vector step = precision.solve(descent);
    step /= std::max(1.0, step.cwiseAbs().maxCoeff() / kLongestStep);
    const Vector linearised_at = mode;
    double decrease = 0;
    for (int halving = 0; halving < kMostHalvings && decrease == 0; ++halving, step /= 2) {
      if (const double lower = loss_at(mode + step); lower < loss) {
        decrease = std::exchange(loss, lower) - lower;
        mode += step;
      }
    }
    const bool converged = decrease < kLeastDecrease + 1e-5 * loss;
    if (!converged && number < kMostSteps) continue;
    const double log_evidence = prior.log_determinant - loss - precision.log_determinant() / 2;
    return {.mode = mode,
            .linearised_at = linearised_at,
            .precision = std::move(precision),
            .log_evidence = log_evidence,
            .converged = converged};
  }
}

}  // namespace ordq
