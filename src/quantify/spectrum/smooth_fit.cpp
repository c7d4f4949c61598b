#include "quantify/spectrum/smooth_fit.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/products.hpp"
#include "quantify/spectrum/prior_family.hpp"

namespace ordq {
namespace {

/// Log counts under a loose prior that takes the bins as equal.
Vector rough_fit(const CountLikelihood& likelihood, const Folding& folding, double events) {
  const Index size = folding.bins.size();
  const Vector flat = Vector::Constant(size, std::log(events / folding.response.sum()));
  const auto prior = DensityPrior::with_wandering_slope(unit_bins(size), flat);
  return likelihood.posterior(prior.with(Vector::Constant(size - 2, 4)), flat).mode;
}

double best_log_weight(const PriorFamily& family) { return family.best().log_weight; }

/// An exponential is straight along the axis, and a power law along its logarithm. Bumps are tried
/// on the one that suits the data better.
std::vector<PriorFamily> families_of(const CountLikelihood& likelihood, Binning axis,
                                     const Vector& rough) {
  std::vector<PriorFamily> families;
  families.emplace_back(likelihood, DensityPrior::with_wandering_slope(axis, rough), rough);
  if (axis.size() < 3) return families;
  if (axis.low[0] > 0) {
    const Binning logarithmic{.low = axis.low.array().log(),
                              .high = axis.high.array().log(),
                              .has_open_ends = axis.has_open_ends};
    families.emplace_back(likelihood, DensityPrior::with_wandering_slope(logarithmic, rough),
                          rough);
    if (best_log_weight(families.back()) > best_log_weight(families.front())) axis = logarithmic;
  }
  for (const double length : {0.05, 0.08, 0.125})
    families.emplace_back(likelihood, DensityPrior::with_bumps(axis, rough, length), rough);
  constexpr double kOutOfReach = 3;
  const double peak = best_log_weight(*std::ranges::max_element(families, {}, best_log_weight));
  for (PriorFamily& family : families) {
    if (best_log_weight(family) > peak - kOutOfReach) family.add_adapted();
  }
  return families;
}

/// The posteriors that matter, with chances that sum to 1.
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
  for (auto& [posterior, chance] : mixture) chance /= total;
  return mixture;
}

}  // namespace

SpectrumFit fit_smooth_spectrum(const Folding& folding, const Vector& observed,
                                const Background& background) {
  CountLikelihood likelihood(folding, observed, background);
  const Vector rough = rough_fit(likelihood, folding, std::max(observed.sum(), 1.0));
  likelihood.allow_for_noise(rough);
  const std::vector<PriorFamily> families = families_of(likelihood, folding.bins, rough);
  const PriorFamily& leader = *std::ranges::max_element(families, {}, best_log_weight);
  const auto mixture = mixture_of(families, best_log_weight(leader));

  Vector mean = Vector::Zero(rough.size());
  for (const auto& [posterior, chance] : mixture) mean += chance * posterior->mode;
  // Smoothing flattens peaks and rounds kinks by more than the posterior admits.
  Matrix covariance = (2 * (leader.undersmoothed(mean) - mean).cwiseAbs2()).asDiagonal();
  // How the log counts follow one standard deviation of each cell.
  Matrix noise_effects = Matrix::Zero(mean.size(), observed.size());
  for (const auto& [posterior, chance] : mixture) {
    const Matrix part = chance * posterior->covariance();
    const Vector offset = posterior->mode - mean;
    covariance += part + chance * offset * offset.transpose();
    add_product(part, likelihood.sensitivities(posterior->last_start).transpose(), noise_effects);
  }
  const Vector counts = mean.array().exp();
  return {.counts = counts,
          .stop = stop_of(leader.best().posterior.converged),
          .gain = counts.asDiagonal() * likelihood.per_count(noise_effects, mean),
          .smoothing = counts.asDiagonal() * (covariance - gram(noise_effects.transpose())) *
                       counts.asDiagonal()};
}

}  // namespace ordq
