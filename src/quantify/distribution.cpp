#include "quantify/distribution.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

/// Rows that were left out may all be of a class, or none: Manski's bounds. What was filled in may
/// have moved a share either way by as much, independently of the other errors.
Interval with_missing(Interval ends, const Vector& shares, const MissingInformation& missing) {
  for (Index j = 0; j < shares.size(); ++j) {
    const double share = shares[j];
    const double low = (1 - missing.left_out) * ends.low[j];
    const double high = (1 - missing.left_out) * ends.high[j] + missing.left_out;
    ends.low[j] = std::max(share - std::hypot(share - low, missing.filled_in), 0.0);
    ends.high[j] = std::min(share + std::hypot(high - share, missing.filled_in), 1.0);
  }
  return ends;
}

/// The first source is the sample's size, which gains this share of the new total.
void add_sampling_share(double share, std::vector<VarianceSource>& sources) {
  for (VarianceSource& source : sources) source.share *= 1 - share;
  if (!sources.empty()) sources.front().share += share;
}

}  // namespace

SamplingError SamplingError::of_random_rows(const Vector& shares, double size) {
  return {.covariance = multinomial_covariance(shares) / size, .size = size};
}

double SamplingError::inflation(double level) const {
  return std::pow(critical_value(level, freedom) / critical_value(level), 2);
}

Distribution Distribution::for_population(const SamplingError& sampling, double level) const {
  Distribution other = *this;
  if (std::exchange(other.target, Target::kPopulation) == Target::kPopulation) return other;
  if (Matrix& covariance = other.joint.covariance; covariance.size() > 0) {
    const double inflation = sampling.inflation(level);
    covariance += inflation * sampling.covariance;
    if (sampling.pairing.size() > 0)
      other.joint.loadings = side_by_side(joint.loadings, std::sqrt(inflation) * sampling.pairing);
    add_sampling_share(
        inflation * sampling.covariance.trace() / std::max(covariance.trace(), 1e-300),
        other.sources);
  }
  if (!marginals) return other;
  other.marginals =
      [of_rows = marginals, shares = estimate, freedom = sampling.freedom,
       sizes = equivalent_sizes(estimate, sampling.covariance, sampling.size)](double wanted) {
        const double inflation = SamplingError{.freedom = freedom}.inflation(wanted);
        return with_sampling_error(of_rows(wanted), shares, sizes / inflation, wanted);
      };
  return other;
}

JointNormal Distribution::joint_of_rows(double size) const {
  JointNormal found = joint;
  if (target == Target::kPopulation)
    found.covariance =
        gram(symmetric_root(joint.covariance - multinomial_covariance(estimate) / size));
  return found;
}

void Distribution::allow_for(const MissingInformation& missing) {
  if (missing.total() == 0 || !marginals) return;
  const Interval before = interval(kUsualLevel);
  marginals = [of_rest = marginals, shares = estimate, missing](double level) {
    return with_missing(of_rest(level), shares, missing);
  };
  // At worst, all that is missing is of one class, which may be any.
  if (joint.covariance.size() > 0)
    joint.covariance +=
        std::pow(missing.total(), 2) * multinomial_covariance(uniform_shares(estimate.size()));
  if (sources.empty()) return;
  const Interval after = with_missing(before, estimate, missing);
  const double kept = (before.high - before.low).squaredNorm() /
                      std::max((after.high - after.low).squaredNorm(), 1e-300);
  for (VarianceSource& source : sources) source.share *= kept;
  sources.push_back({.name = "missing_information", .share = std::max(1 - kept, 0.0)});
}

Vector equivalent_sizes(const Vector& shares, const Matrix& covariance, double otherwise) {
  constexpr double kLeastVariance = 1e-20;
  const Eigen::ArrayXd of_item = shares.array() * (1 - shares.array());
  const auto variances = covariance.diagonal().array();
  return (of_item.min(variances) > kLeastVariance).select(of_item / variances, otherwise);
}

Interval with_sampling_error(Interval ends, const Vector& shares, const Vector& sizes,
                             double level) {
  for (Index j = 0; j < shares.size(); ++j) {
    const double share = shares[j];
    const auto [low, high] = wilson_interval(share, sizes[j], level);
    ends.low[j] = std::max(share - std::hypot(share - ends.low[j], share - low), 0.0);
    ends.high[j] = std::min(share + std::hypot(ends.high[j] - share, high - share), 1.0);
  }
  return ends;
}

std::pair<double, double> wilson_interval(double share, double items, double level) {
  const double z = critical_value(level);
  const double prior = z * z / items;
  const double centre = (share + prior / 2) / (1 + prior);
  const double half = std::sqrt(prior * share * (1 - share) + prior * prior / 4) / (1 + prior);
  return {centre - half, centre + half};
}

}  // namespace ordq
