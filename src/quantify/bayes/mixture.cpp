#include "quantify/bayes/mixture.hpp"

#include <cmath>

#include "numeric/normal.hpp"
#include "numeric/simplex.hpp"

namespace ordq::bayes {

void ShareMixture::add(double weight, NormalShares component) {
  weights_.push_back(weight);
  components_.push_back(std::move(component));
}

double ShareMixture::weight() const {
  return std::accumulate(weights_.begin(), weights_.end(), 0.0);
}

NormalShares ShareMixture::merged() const {
  const Vector zeros = Vector::Zero(components_.front().mean.size());
  const Vector shares = vector_of(weights_) / weight();
  NormalShares all{.mean = zeros, .variances = zeros};
  for (int i = 0; const NormalShares& own : components_) all.mean += shares[i++] * own.mean;
  for (int i = 0; const NormalShares& own : components_)
    all.variances += shares[i++] * (own.variances + (own.mean - all.mean).cwiseAbs2());
  return all;
}

// The shares become (1 - u) p + u e_j, where u has the mean 1/2 and the variance 1/12.
void ShareMixture::widen_for_hidden_classes(const Vector& chances, double size,
                                            Distribution& distribution) const {
  if (chances.isZero(0)) return;
  const NormalShares seen = merged();
  ShareMixture all = *this;
  for (Index j = 0; j < chances.size(); ++j) {
    if (chances[j] == 0) continue;
    const Vector move = Vector::Unit(seen.mean.size(), j) - seen.mean;
    all.add(
        weight() * chances[j] / (1 - chances.sum()),
        {.mean = seen.mean + move / 2, .variances = seen.variances / 3 + move.cwiseAbs2() / 12});
    distribution.joint.covariance += chances[j] / 3 * move * move.transpose();
  }
  distribution.marginals = [narrow = std::move(distribution.marginals),
                            wide = all.distribution(size).marginals](double level) {
    const Interval first = narrow(level);
    const Interval second = wide(level);
    return Interval{.low = first.low.cwiseMin(second.low),
                    .high = first.high.cwiseMax(second.high)};
  };
}

Vector ShareMixture::quantiles(double probability) const {
  constexpr int kHalvings = 24;
  if (components_.size() == 1) {
    constexpr double kLeast = 0.5 / (1U << kHalvings);  // As near to a bound as the halving gets.
    const auto& [mean, variances] = components_.front();
    const double z = critical_value(2 * probability - 1);
    return (mean + z * variances.cwiseSqrt()).cwiseMax(kLeast).cwiseMin(1 - kLeast);
  }
  const double wanted = probability * weight();
  Vector found(components_.front().mean.size());
  for (Index j = 0; j < found.size(); ++j) {
    double low = 0;
    double high = 1;
    for (int step = 0; step < kHalvings; ++step) {
      const double middle = (low + high) / 2;
      double below = 0;
      for (int i = 0; const NormalShares& own : components_)
        below += weights_[i++] / 2 *
                 std::erfc((own.mean[j] - middle) / std::sqrt(2 * own.variances[j] + 1e-300));
      (below < wanted ? low : high) = middle;
    }
    found[j] = (low + high) / 2;
  }
  return found;
}

Distribution ShareMixture::distribution(double size) const {
  const Vector medians = clip(quantiles(0.5));
  return {.estimate = medians, .marginals = [mixture = *this, medians, size](double level) {
            return with_rounded_ends({.low = mixture.quantiles((1 - level) / 2),
                                      .high = mixture.quantiles((1 + level) / 2)},
                                     medians, size);
          }};
}

Vector hidden_class_chances(const Response& response) {
  constexpr double kEnoughItems = 8;
  const auto sizes = response.class_sizes.array();
  const Vector chances = (sizes < kEnoughItems).select(0.3 * Eigen::pow(0.6, sizes - 1), 0);
  return chances / std::max(1.0, 2 * chances.sum());
}

Interval with_rounded_ends(Interval ends, const Vector& shares, double size) {
  const double half_item = -least_share(size);
  ends.low = (ends.low.array() < half_item).select(0, ends.low).cwiseMin(shares);
  ends.high = (ends.high.array() > 1 - half_item).select(1, ends.high).cwiseMax(shares);
  return ends;
}

}  // namespace ordq::bayes
