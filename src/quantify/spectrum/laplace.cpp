#include "quantify/spectrum/laplace.hpp"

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
                                 const Vector& background)
    : folding_(folding),
      observed_(observed),
      background_(background),
      reached_(folding.reached()),
      weights_(reached_) {}

void CountLikelihood::allow_for_noise(const Vector& log_counts) {
  weights_ = reached_.cwiseQuotient(folding_.dispersions(log_counts.array().exp(), background_));
}

Vector CountLikelihood::expected(const Vector& log_counts) const {
  return (folding_.response * log_counts.array().exp().matrix() + background_)
      .cwiseMax(kLeastExpected);
}

Vector CountLikelihood::inverse_deviations(const Vector& log_counts) const {
  return weights_.cwiseQuotient(expected(log_counts)).cwiseSqrt();
}

Matrix CountLikelihood::sensitivities(const Vector& log_counts) const {
  return without_negligible(inverse_deviations(log_counts).asDiagonal() * folding_.response *
                            log_counts.array().exp().matrix().asDiagonal());
}

Laplace CountLikelihood::posterior(const DensityPrior::Normal& prior, Vector start) const {
  constexpr int kMostSteps = 100;
  constexpr int kMostHalvings = 30;
  constexpr double kLongestStep = 4;
  constexpr double kLeastGain = 1e-3;
  const auto loss_at = [&](const Vector& point) {
    return (weights_.dot(deviances(observed_, expected(point))) +
            (prior.root * (point - prior.mean)).squaredNorm()) /
           2;
  };
  const Matrix prior_precision = gram(prior.root);
  Vector mode = std::move(start);
  double loss = loss_at(mode);
  for (int number = 1;; ++number) {
    const Matrix slopes = sensitivities(mode);
    const Vector descent =
        slopes.transpose() * inverse_deviations(mode).cwiseProduct(observed_ - expected(mode)) -
        prior.root.transpose() * (prior.root * (mode - prior.mean));
    Cholesky precision(gram(slopes) + prior_precision);
    Vector step = precision.solve(descent);
    step /= std::max(1.0, step.cwiseAbs().maxCoeff() / kLongestStep);
    const Vector last_start = mode;
    double gain = 0;
    for (int halving = 0; halving < kMostHalvings && gain == 0; ++halving, step /= 2) {
      if (const double lower = loss_at(mode + step); lower < loss) {
        gain = std::exchange(loss, lower) - lower;
        mode += step;
      }
    }
    const bool converged = gain < kLeastGain + 1e-5 * loss;
    if (!converged && number < kMostSteps) continue;
    const double log_evidence = prior.log_determinant - loss - precision.log_determinant() / 2;
    return {.mode = mode,
            .last_start = last_start,
            .precision = std::move(precision),
            .log_evidence = log_evidence,
            .converged = converged};
  }
}

}  // namespace ordq
