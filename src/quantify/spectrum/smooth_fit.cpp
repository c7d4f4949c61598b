#include "quantify/spectrum/smooth_fit.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/products.hpp"
#include "numeric/sparse_products.hpp"
#include "quantify/spectrum/neighbourhood.hpp"

namespace ordq {
namespace {

/// A feature with these log odds is fitted. A weaker one only counts in the average.
constexpr double kDecisiveLogOdds = 2;
constexpr double kNegligibleLogOdds = -3;
constexpr int kMostFeatures = 8;

/// A flat spectrum with about the observed events, under a loose prior.
SpectrumModel flat_start(const SpectrumProblem& problem) {
  const CountLikelihood& likelihood = problem.likelihood;
  const double events =
      std::max((likelihood.observed() - likelihood.background().counts).cwiseMax(0).sum(),
               likelihood.dispersions().minCoeff());
  const double per_density =
      sparse_product(problem.folding.by_slice, problem.layout.log_volumes.array().exp()).sum();
  SpectrumModel model{.log_amplitudes = Vector::Constant(problem.basis.group_count,
                                                         problem.constants.log_amplitude_mean +
                                                             problem.constants.log_amplitude_sd),
                      .parameters = Vector::Zero(problem.basis.columns.cols() +
                                                 likelihood.background().errors.cols())};
  model.parameters[0] = std::log(events / per_density) / problem.basis.columns(0, 0);
  return model;
}

/// Whether the data determine so much of the basis's last group that finer functions would matter.
bool needs_finer_basis(const Linearisation& mode) {
  const SmoothBasis& basis = mode.problem->basis;
  const int last = basis.group_count - 1;
  return !basis.is_complete && 3 * mode.effective_parameters(last) >
                                   static_cast<double>(std::ranges::count(basis.groups, last));
}

struct WeightedMoments {
  SpectrumMoments moments;
  double weight;
};

/// Adds the likeliest feature for as long as one is decisive. The result is the average around the
/// last fit, and around those that lost narrowly.
std::vector<WeightedMoments> search_features(const FeatureDictionary& dictionary,
                                             const SparseRows& outputs, LaplaceFit& leader) {
  const double most_odds = std::exp(kDecisiveLogOdds);
  std::vector<LaplaceFit> rivals;
  std::vector<WeightedMoments> mixture;
  while (mixture.empty()) {
    const Neighbourhood around(leader.mode, dictionary);
    std::vector<LaplaceFit> trials;
    if (count_of(leader.mode.model.features) < kMostFeatures) {
      for (SpectrumModel& model : around.promising_models())
        trials.push_back(fit_mode(*leader.mode.problem, std::move(model)));
    }
    std::ranges::sort(trials, {}, &LaplaceFit::log_evidence);
    if (!trials.empty() && trials.back().log_evidence > leader.log_evidence + kDecisiveLogOdds) {
      leader = std::move(trials.back());
      trials.pop_back();
      std::ranges::move(trials, std::back_inserter(rivals));
      std::erase_if(rivals, [&](const LaplaceFit& rival) {
        return rival.log_evidence < leader.log_evidence + kNegligibleLogOdds;
      });
    } else {
      mixture.push_back({around.average(outputs, most_odds), 1});
    }
  }
  for (const LaplaceFit& rival : rivals)
    mixture.push_back({Neighbourhood(rival.mode, dictionary).average(outputs, most_odds),
                       std::exp(rival.log_evidence - leader.log_evidence)});
  return mixture;
}

SpectrumMoments moments_of(const std::vector<WeightedMoments>& mixture, const SparseRows& outputs) {
  SpectrumMoments mean = mixture.front().moments;
  double total = mixture.front().weight;
  for (const auto& [own, weight] : std::span(mixture).subspan(1)) {
    const double share = weight / (total += weight);
    const Vector gap = sparse_product(outputs, own.slices - mean.slices);
    mean.slices += share * (own.slices - mean.slices);
    mean.pulls += share * (own.pulls - mean.pulls);
    mean.gain += share * (own.gain - mean.gain);
    mean.covariance +=
        share * (own.covariance - mean.covariance + (1 - share) * gap * gap.transpose());
  }
  return mean;
}

}  // namespace

SmoothUnfolding::SmoothUnfolding(Folding folding, const SmoothConstants& constants)
    : folding_(std::move(folding)),
      constants_(constants),
      layout_(folding_),
      dictionary_(folding_, layout_, constants) {}

SpectrumFit SmoothUnfolding::fit(const Histogram<Vector>& observed, const Background& background,
                                 const SparseRows& outputs) const {
  const Vector none = Vector::Zero(observed.sums.size());
  const CountLikelihood rough(observed, background, folding_.reached(),
                              (observed.sums - background.counts).cwiseMax(0), none);
  for (Index terms = std::array{64, 8, 5}.at(layout_.dimensions() - 1);; terms *= 2) {
    const SmoothBasis basis(folding_, layout_, terms, constants_.decay);
    const SpectrumProblem pilot_problem{folding_, layout_, basis, rough, constants_};
    const Linearisation pilot = fit_mode(pilot_problem, flat_start(pilot_problem), true).mode;
    const CountLikelihood refined(observed, background, folding_, pilot.slices);
    const SpectrumProblem problem{folding_, layout_, basis, refined, constants_};
    LaplaceFit leader = fit_mode(problem, pilot.model);
    if (needs_finer_basis(leader.mode)) continue;

    auto [slices, pulls, covariance, gain] =
        moments_of(search_features(dictionary_, outputs, leader), outputs);
    Vector expected = sparse_product(folding_.by_slice, slices) + background.counts;
    const Eigen::ArrayXd precisions = leader.mode.inverse_deviations;
    Matrix noise =
        gram((precisions > 0).select(1 / precisions, 0).matrix().asDiagonal() * gain.transpose());
    if (pulls.size() > 0) {
      expected += background.errors * pulls;
      noise += gram(product(gain, background.errors).transpose());
    }
    Matrix smoothing = constants_.smoothing_factor * (covariance - noise);
    return {.counts = sparse_product(outputs, slices),
            .slices = std::move(slices),
            .expected = std::move(expected),
            .stop = stop_of(leader.converged),
            .log_evidence = leader.log_evidence,
            .gain = std::move(gain),
            .covariance = std::move(covariance),
            .smoothing = std::move(smoothing)};
  }
}

}  // namespace ordq
