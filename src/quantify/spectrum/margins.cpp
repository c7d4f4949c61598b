#include "quantify/spectrum/margins.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/normal.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

/// The count from `low` to `high` at which a bin first overfills the cells.
template <class Test>
double largest_count(const Test& overfills, double low, double high) {
  if (!overfills(high)) return high;
  for (int halving = 0; halving < 30; ++halving) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (overfills(middle) ? high : low) = middle;
  }
  return high;
}

}  // namespace

void Margins::widen(const Vector& distances) {
  for (Vector* side : {&below, &above})
    *side = (side->cwiseAbs2() + distances.cwiseAbs2()).cwiseSqrt();
}

Margins skewed_margins(const Vector& counts, const Vector& variances, const Folding& folding,
                       const Vector& observed, const Background& background, double level) {
  const double z = critical_value(level);
  const double deviance = -2 * std::log((1 - level) / 2);  // Empty cells may expect 3.69 at 95%.
  const Vector weights =
      folding.reached().cwiseQuotient(folding.dispersions(counts, background.counts));
  Vector least_background = background.counts;
  if (background.error.size() > 0)
    least_background = (least_background - z * background.error).cwiseMax(0);
  Margins margins{.below = counts, .above = counts};
  for (Index j = 0; j < counts.size(); ++j) {
    const double count = std::max(counts[j], kLeastExpected);
    const double deviation = std::sqrt(std::max(variances[j], 0.0));
    const double reach = std::min(z * deviation / count, 300.0);
    margins.below[j] *= 1 - std::pow(std::max(1 - reach / 3, 0.0), 3);  // Wilson and Hilferty
    const Vector column = folding.response.col(j);
    const double least = std::max(count * (1 + std::min(reach, 1.0)), 1 / column.sum());
    const auto overfills = [&](double larger) {
      return weights.dot(deviances(
                 observed, (larger * column + least_background).cwiseMax(observed))) > deviance;
    };
    margins.above[j] =
        largest_count(overfills, least, std::max(least, count * std::exp(reach))) - counts[j];
  }
  return margins;
}

Matrix share_derivatives(const Vector& counts) {
  const double total = counts.sum();
  return (Matrix::Identity(counts.size(), counts.size()).colwise() - counts / total) / total;
}

Margins margins_of_shares(const Vector& counts, const Margins& margins, const Matrix& covariance) {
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
  // A bin that may be empty may have no share.
  return {
      .below =
          (margins.below.array() < counts.array()).select(side(margins.below, margins.above), 1),
      .above = side(margins.above, margins.below)};
}

Matrix correlations_of(const Matrix& covariance) {
  const Eigen::ArrayXd variances = covariance.diagonal();
  const Vector scales = (variances > 0).select(variances.rsqrt(), 0);
  Matrix correlations = scales.asDiagonal() * covariance * scales.asDiagonal();
  correlations.diagonal().setOnes();
  return correlations;
}

}  // namespace ordq
