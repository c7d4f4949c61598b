#include "core/parallel.hpp"
#include "numeric/simplex.hpp"
#include "numeric/sparse_products.hpp"
#include "quantify/spectrum/smooth_fit.hpp"
#include "unfold/unfolder.hpp"

namespace ordq {
namespace {

/// The errors of the background and the response move the expected counts, which comes to the same
/// as an analysis that has them wrong.
Histogram<Vector> toy_counts(Vector expected, const CountLikelihood& likelihood,
                             const ResponseError& response, Rng& rng) {
  expected += response.draw(rng);
  for (const auto error : likelihood.background().errors.colwise())
    expected += rng.normal() * error;
  for (Index cell = 0; cell < expected.size(); ++cell)
    expected[cell] += rng.normal() * std::sqrt(likelihood.background_variances()[cell]);
  expected = expected.cwiseMax(0);
  const Eigen::ArrayXd weights = likelihood.dispersions();
  const Eigen::ArrayXd means = likelihood.count_variances(expected).array() / weights.square();
  const Eigen::ArrayXd events = means.unaryExpr([&](double mean) { return rng.poisson(mean); });
  const Eigen::ArrayXd cancelled = likelihood.count_variances(0 * expected).array() / weights;
  return {.sums = weights * events - cancelled, .squares = weights.square() * events};
}

}  // namespace

Closure Unfolder::closure_test(const Histogram<Vector>& observed, const ToyExperiments& toys,
                               int threads, const Monitor& monitor) const {
  const Folding& folding = smooth_->folding();
  const Background background = detector_.total_background(observed.sums);
  const SpectrumFit fit = smooth_->fit(observed, background);
  const CountLikelihood likelihood(observed, background, folding, fit.slices);
  const ResponseError response(folding, fit.slices);
  const Vector expected = sparse_product(folding.by_slice, fit.slices) + background.counts;
  const bool of_shares = toys.unit == SpectrumUnit::kShares;
  const Vector counts = ReportedBins(folding).values(fit.counts);
  const Eigen::ArrayXd truth = of_shares ? clip(counts) : counts;
  Matrix estimates(toys.count, truth.size());
  Matrix covered(toys.count, truth.size());
  const auto run_toy = [&](int toy) {
    Rng rng(Key().with("toy", toy));
    const Spectrum spectrum = unfold(toy_counts(expected, likelihood, response, rng), {}, 1);
    const Distribution& found = of_shares ? spectrum.sample.distribution : spectrum.counts;
    const auto [low, high] = found.interval(toys.level);
    estimates.row(toy) = found.estimate;
    covered.row(toy) = (low.array() <= truth && truth <= high.array()).cast<double>();
  };
  for_each_monitored(toys.count, threads, run_toy, "unfolding toys", monitor);
  return {.bias = (truth > 0).select(estimates.colwise().mean().transpose().array() / truth - 1, 0),
          .coverage = covered.colwise().mean()};
}

}  // namespace ordq
