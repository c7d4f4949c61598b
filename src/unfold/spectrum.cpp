#include "unfold/spectrum.hpp"

#include <cmath>

#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "quantify/spectrum/margins.hpp"

namespace ordq {

Index Refolding::cells() const { return (observed.cwiseMax(expected).array() >= 0.5).count(); }

// The cube root of a chi-square is close to normal (Wilson and Hilferty). Each cell counts as a
// degree of freedom, since a regularised fit need not use up any.
bool Refolding::misses() const {
  const auto degrees = static_cast<double>(std::max<Index>(cells(), 1));
  const double variance = 2 / (9 * degrees);
  return std::cbrt(chi_square() / degrees) >
         1 - variance + critical_value(0.998) * std::sqrt(variance);
}

Values Spectrum::values_in(SpectrumUnit unit, const Vector& edges) const {
  if (unit == SpectrumUnit::kShares) return values_of(sample.distribution, kUsualLevel);
  Values values = counts;
  for (Vector* column : {&values.estimate, &values.low, &values.high}) {
    if (unit == SpectrumUnit::kDensities && column->size() > 0)
      column->array() /= bins_between(edges).widths().array();
  }
  return values;
}

std::vector<CovariancePart> Spectrum::covariances_in(SpectrumUnit unit, const Vector& edges) const {
  std::vector<CovariancePart> all = parts;
  all.insert(all.begin(), {.name = "total", .covariance = sum_of(parts)});
  if (unit == SpectrumUnit::kCounts) return all;
  const Matrix derivatives = unit == SpectrumUnit::kShares
                                 ? share_derivatives(counts.estimate)
                                 : Matrix(bins_between(edges).widths().cwiseInverse().asDiagonal());
  for (CovariancePart& part : all) part.covariance = sandwich(derivatives, part.covariance);
  return all;
}

Matrix sum_of(const std::vector<CovariancePart>& parts) {
  Matrix sum = parts.front().covariance;
  for (const CovariancePart& part : std::span(parts).subspan(1)) sum += part.covariance;
  return sum;
}

}  // namespace ordq
