#include "quantify/spectrum/margins.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

/// The least count from `low` to `high` that is rejected, by bisection of its logarithm.
template <class Test>
double upper_limit(const Test& is_rejected, double low, double high) {
  if (!is_rejected(high)) return high;
  for (int halving = 0; halving < 30; ++halving) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (is_rejected(middle) ? high : low) = middle;
  }
  return high;
}

}  // namespace

Margins Margins::widened(const Vector& variances, double level) const {
  const Vector squares = std::pow(critical_value(level), 2) * variances.cwiseMax(0);
  return {.below = (below.cwiseAbs2() + squares).cwiseSqrt(),
          .above = (above.cwiseAbs2() + squares).cwiseSqrt()};
}

Margins skewed_margins(const Vector& counts, const Vector& variances, const Matrix& contributions,
                       const CountLikelihood& likelihood, double level) {
  const double z = critical_value(level);
  const double deviance = -2 * std::log((1 - level) / 2);  // Empty cells may expect 3.69 at 95%.
  Vector least_background = likelihood.background().counts;
  for (const auto error : likelihood.background().errors.colwise())
    least_background = (least_background - z * error).cwiseMax(0);
  // Other bins may fill up any cell, so only an excess of expected counts speaks against a bin.
  const auto excess_deviance = [&](const Vector& expected) {
    return likelihood.deviances(expected.cwiseMax(likelihood.observed())).sum();
  };
  const double baseline = excess_deviance(least_background);
  Margins margins{.below = counts, .above = counts};
  for (Index j = 0; j < counts.size(); ++j) {
    const double count = std::max(counts[j], kLeastExpected);
    const double relative_margin =
        std::min(z * std::sqrt(std::max(variances[j], 0.0)) / count, 300.0);
    margins.below[j] *= std::min(relative_margin, 1.0);
    const Vector column = contributions.col(j) / count;
    const double one_event = column.dot(likelihood.dispersions()) / std::pow(column.sum(), 2);
    const double least = std::max(count * (1 + std::min(relative_margin, 1.0)), one_event);
    const auto is_rejected = [&](double larger) {
      return excess_deviance(larger * column + least_background) > baseline + deviance;
    };
    margins.above[j] =
        upper_limit(is_rejected, least, std::max(least, count * std::exp(relative_margin))) -
        counts[j];
  }
  return margins;
}

Matrix share_derivatives(const Vector& counts) {
  const double total = counts.sum();
  return (Matrix::Identity(counts.size(), counts.size()).colwise() - counts / total) / total;
}

Interval count_intervals(const Vector& counts, const Margins& margins) {
  return {.low = (counts - margins.below).cwiseMax(0), .high = counts + margins.above};
}

Interval share_intervals(const Vector& counts, const Margins& margins, const Matrix& covariance) {
  const Matrix derivatives = share_derivatives(counts);
  const Matrix correlations = correlations_of(covariance);
  const auto side = [&](const Vector& own, const Vector& others) -> Vector {
    Matrix effects = derivatives * others.asDiagonal();
    effects.diagonal() = derivatives.diagonal().cwiseProduct(own);
    return product(effects, correlations)
        .cwiseProduct(effects)
        .rowwise()
        .sum()
        .cwiseMax(0)
        .cwiseSqrt();
  };
  const Vector shares = clip(counts);
  const Vector low = (shares - side(margins.below, margins.above)).cwiseMax(0);
  // Where a count's interval reaches 0, so does its share's.
  return {.low = (margins.below.array() < counts.array()).select(low, 0),
          .high = (shares + side(margins.above, margins.below)).cwiseMin(1)};
}

Matrix correlations_of(const Matrix& covariance) {
  const Eigen::ArrayXd variances = covariance.diagonal();
  const Vector scales = (variances > 0).select(variances.rsqrt(), 0);
  Matrix correlations = scales.asDiagonal() * covariance * scales.asDiagonal();
  correlations.diagonal().setOnes();
  return correlations;
}

}  // namespace ordq
