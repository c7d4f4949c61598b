#include "unfold/spectrum.hpp"

#include <cmath>

#include "numeric/normal.hpp"

namespace ordq {

// The cube root of a chi-square is close to normal (Wilson and Hilferty). Each cell counts as a
// degree of freedom, since a regularised fit need not use up any.
bool Refolding::is_rejected() const {
  const auto degrees = static_cast<double>(std::max<Index>(cells, 1));
  const double variance = 2 / (9 * degrees);
  return std::cbrt(chi_square() / degrees) >
         1 - variance + critical_value(0.998) * std::sqrt(variance);
}

Distribution Spectrum::in(SpectrumUnit unit, const Vector& volumes) const {
  if (unit == SpectrumUnit::kShares) return sample.distribution;
  if (unit == SpectrumUnit::kCounts) return counts;
  Distribution densities{.estimate = counts.estimate.cwiseQuotient(volumes),
                         .target = counts.target};
  if (counts.marginals) {
    densities.marginals = [volumes, of_counts = counts.marginals](double level) {
      const auto [low, high] = of_counts(level);
      return Interval{.low = low.cwiseQuotient(volumes), .high = high.cwiseQuotient(volumes)};
    };
  }
  std::vector<VarianceSource> sources = counts.sources;
  for (VarianceSource& source : sources)
    source.covariance.array() /= (volumes * volumes.transpose()).array();
  if (!sources.empty()) set_sources(densities, std::move(sources));
  return densities;
}

Matrix total_covariance(const std::vector<VarianceSource>& sources) {
  Matrix total = sources.front().covariance;
  for (const VarianceSource& source : std::span(sources).subspan(1)) total += source.covariance;
  return total;
}

void set_sources(Distribution& distribution, std::vector<VarianceSource> sources) {
  distribution.joint = {.mean = distribution.estimate, .covariance = total_covariance(sources)};
  const double variance = distribution.joint.covariance.trace();
  for (VarianceSource& source : sources)
    source.share = variance > 0 ? source.covariance.trace() / variance : 0;
  distribution.sources = std::move(sources);
}

}  // namespace ordq
