#include "quantify/spectrum/folding.hpp"

#include <cmath>

#include "numeric/products.hpp"

namespace ordq {

Binning bins_between(const Vector& edges) {
  return {.low = edges.head(edges.size() - 1), .high = edges.tail(edges.size() - 1)};
}

Binning unit_bins(Index count) {
  return bins_between(Vector::LinSpaced(count + 1, 0, static_cast<double>(count)));
}

// Column a, with variances s and total variance t, has the covariance diag s - sa' - as' + t aa'.
Vector ResponseNoise::cell_variances(const Vector& truth) const {
  const Vector squares = truth.cwiseProduct(factors).cwiseAbs2();
  return ((variances.array() * (1 - 2 * fractions.array())).matrix() * squares +
          fractions.cwiseAbs2() * squares.cwiseProduct(total_variances))
      .cwiseMax(0);
}

Matrix ResponseNoise::propagated(const Matrix& gain, const Vector& truth) const {
  if (fractions.size() == 0) return Matrix::Zero(gain.rows(), gain.rows());
  const Vector squares = truth.cwiseProduct(factors).cwiseAbs2();
  const Matrix moved = product(gain, fractions);
  const Matrix mixed = product(
      (moved * total_variances.asDiagonal() / 2 - product(gain, variances)) * squares.asDiagonal(),
      moved.transpose());
  return gram((variances * squares).cwiseSqrt().asDiagonal() * gain.transpose()) + mixed +
         mixed.transpose();
}

Vector ResponseNoise::draw(const Vector& truth, Rng& rng) const {
  Vector error = Vector::Zero(fractions.rows());
  Vector seen = error;
  for (Index j = 0; j < fractions.cols(); ++j) {
    rng.fill_normal(span_of(seen));
    seen.array() *= variances.col(j).array().sqrt();
    const double lost =
        rng.normal() * std::sqrt(std::max(total_variances[j] - variances.col(j).sum(), 0.0));
    error += truth[j] * factors[j] * (seen - (seen.sum() + lost) * fractions.col(j));
  }
  return error;
}

Vector Folding::cell_weights(const Vector& truth, const Vector& background) const {
  if (noise.fractions.size() == 0) return reached();
  const Vector expected = (response * truth + background).cwiseMax(kLeastExpected);
  return reached().array() / (1 + noise.cell_variances(truth).array() / expected.array());
}

// Newton's method on a convex function of one variable, damped to keep the background positive.
double Background::pull(const Vector& observed, const Vector& expected,
                        const Vector& weights) const {
  if (error.size() == 0 || error.isZero(0)) return 0;
  const double lowest =
      -(error.array() > 0).select(counts.array() / error.array(), 1e100).minCoeff();
  double pull = 0;
  for (int step = 0; step < 50; ++step) {
    const Eigen::ArrayXd relative =
        error.array() / (expected + pull * error).array().max(kLeastExpected);
    const double slope =
        pull + (weights.array() * (error.array() - observed.array() * relative)).sum();
    const double curvature = 1 + (weights.array() * observed.array() * relative.square()).sum();
    const double change = std::max(-slope / curvature, (lowest - pull) / 2);
    pull += change;
    if (change * change * curvature < 1e-10) break;
  }
  return pull;
}

Vector deviances(const Vector& observed, const Vector& expected) {
  return observed.binaryExpr(expected.cwiseMax(kLeastExpected), [](double n, double mu) {
    if (n == 0) return 2 * mu;
    // Near mu, log1p keeps the digits of large counts.
    return 2 * (mu - n + n * (n > mu / 2 ? std::log1p((n - mu) / mu) : std::log(n / mu)));
  });
}

}  // namespace ordq
