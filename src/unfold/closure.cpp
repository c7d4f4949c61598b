#include "unfold/closure.hpp"

#include "core/parallel.hpp"
#include "numeric/simplex.hpp"

namespace ordq {

Closure closure_test(const Detector& detector, const Procedure& procedure, const Vector& observed,
                     SpectrumUnit unit, int toys, int threads, const Monitor& monitor) {
  const Unfolder unfolder(detector, procedure);
  const Folding& folding = unfolder.folding();
  const Vector others = detector.other_causes(observed);
  const Vector counts =
      fit_smooth_spectrum(folding, observed, detector.background_of(observed)).counts;
  const bool of_shares = unit == SpectrumUnit::kShares;
  const Eigen::ArrayXd truth =
      of_shares ? clip(unfolder.reported(counts)) : unfolder.reported(counts);
  Matrix estimates(toys, truth.size());
  Matrix covered(toys, truth.size());
  const auto run_toy = [&](int toy) {
    Rng rng(Key().with("toy", toy));
    Vector drawn = folding.response * counts + others +
                   detector.background_error * rng.normal() * detector.background;
    if (folding.noise.fractions.size() > 0) drawn += folding.noise.draw(counts, rng);
    for (double& count : drawn) count = rng.poisson(std::max(count, 0.0));
    const Values values =
        unfolder.unfold(drawn, {.share_intervals = of_shares, .count_intervals = !of_shares}, 1)
            .values_in(of_shares ? unit : SpectrumUnit::kCounts, {});
    estimates.row(toy) = values.estimate;
    covered.row(toy) = (values.low.array() <= truth && truth <= values.high.array()).cast<double>();
  };
  for_each_monitored(toys, threads, run_toy, "unfolding toys", monitor);
  return {.bias = (truth > 0).select(estimates.colwise().mean().transpose().array() / truth - 1, 0),
          .coverage = covered.colwise().mean()};
}

}  // namespace ordq
