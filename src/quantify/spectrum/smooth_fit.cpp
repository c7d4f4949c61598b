#include "quantify/spectrum/smooth_fit.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/products.hpp"
#include "quantify/spectrum/prior_family.hpp"

namespace ordq {
namespace {

/// Log counts under a loose prior that takes the bins as equal.
Vector pilot_fit(const CountLikelihood& likelihood, const Folding& folding, double events) {
  const Index size = folding.bins.size();
  const Vector flat = Vector::Constant(size, std::log(events / folding.response.sum()));
  const auto prior = DensityPrior::integrated_random_walk(unit_bins(size), flat);
  return likelihood.posterior(prior.with(Vector::Constant(size - 2, 4)), flat).mode;
}

double best_log_weight(const PriorFamily& family) { return family.best().log_weight; }

/// An exponential is straight along the axis, and a power law along its logarithm. The Gaussian
/// processes take the coordinate with the higher evidence.
std::vector<PriorFamily> families_of(const CountLikelihood& likelihood, Binning axis,
                                     const Vector& pilot) {
  std::vector<PriorFamily> families;
  families.emplace_back(likelihood, DensityPrior::integrated_random_walk(axis, pilot), pilot);
  if (axis.size() < 3) return families;
  if (axis.low[0] > 0) {
    const Binning logarithmic{.low = axis.low.array().log(),
                              .high = axis.high.array().log(),
                              .has_open_ends = axis.has_open_ends};
    families.emplace_back(likelihood, DensityPrior::integrated_random_walk(logarithmic, pilot),
                          pilot);
    if (best_log_weight(families.back()) > best_log_weight(families.front())) axis = logarithmic;
  }
  for (const double length : {0.05, 0.08, 0.125})
    families.emplace_back(likelihood, DensityPrior::gaussian_process(axis, pilot, length), pilot);
  constexpr double kNegligibleLogOdds = 3;
  const double peak = best_log_weight(*std::ranges::max_element(families, {}, best_log_weight));
  for (PriorFamily& family : families) {
    if (best_log_weight(family) > peak - kNegligibleLogOdds) family.add_adapted();
  }
  return families;
}

/// The posteriors whose weight is not negligible, with probabilities that sum to 1.
std::vector<std::pair<const Laplace*, double>> mixture_of(const std::vector<PriorFamily>& families,
                                                          double peak) {
  constexpr double kLeastOdds = 0.02;
  std::vector<std::pair<const Laplace*, double>> mixture;
  double total = 0;
  for (const PriorFamily& family : families) {
    for (const WeightedPosterior& member : family.members()) {
      const double odds = std::exp(member.log_weight - peak);
      if (odds > kLeastOdds) total += mixture.emplace_back(&member.posterior, odds).second;
    }
  }
  for (auto& [posterior, probability] : mixture) probability /= total;
  return mixture;
}

}  // namespace

SpectrumFit fit_smooth_spectrum(const Folding& folding, const Vector& observed,
                                const Background& background) {
  CountLikelihood likelihood(folding, observed, background);
  const Vector pilot = pilot_fit(likelihood, folding, std::max(observed.sum(), 1.0));
  likelihood.add_overdispersion(pilot);
  const std::vector<PriorFamily> families = families_of(likelihood, folding.bins, pilot);
  const PriorFamily& leader = *std::ranges::max_element(families, {}, best_log_weight);
  const auto mixture = mixture_of(families, best_log_weight(leader));

  Vector mean = Vector::Zero(pilot.size());
  for (const auto& [posterior, probability] : mixture) mean += probability * posterior->mode;
  // Smoothing flattens peaks and rounds kinks by more than the posterior admits.
  Matrix covariance = (2 * (leader.undersmoothed(mean) - mean).cwiseAbs2()).asDiagonal();
  // The derivatives of the log counts by the whitened observed counts.
  Matrix noise_effects = Matrix::Zero(mean.size(), observed.size());
  for (const auto& [posterior, probability] : mixture) {
    const Matrix part = probability * posterior->covariance();
    const Vector offset = posterior->mode - mean;
    covariance += part + probability * offset * offset.transpose();
    add_product(part, likelihood.sensitivities(posterior->linearised_at).transpose(),
                noise_effects);
  }
  const Vector counts = mean.array().exp();
  return {.counts = counts,
          .stop = stop_of(leader.best().posterior.converged),
          .gain = counts.asDiagonal() * likelihood.per_count(noise_effects, mean),
          .smoothing = counts.asDiagonal() * (covariance - gram(noise_effects.transpose())) *
                       counts.asDiagonal()};
}

}  // namespace ordq
