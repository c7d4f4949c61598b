#include "infer/unfolding.hpp"

#include <fmt/format.h>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "numeric/simplex.hpp"

namespace ordq {

Unfolder::Unfolder(Detector detector, const Method& method, const Params& params)
    : detector_(std::move(detector)),
      reached_((detector_.response.rowwise().sum().array() > 0).cast<double>()) {
  const Vector sizes = detector_.response.colwise().sum();
  Response response{.training_shares = clip(sizes),
                    .matrix = detector_.response.array().rowwise() / sizes.transpose().array(),
                    .class_sizes = sizes};
  if (detector_.prior.size() > 0)
    response.start = clip(detector_.prior.cwiseProduct(detector_.efficiencies));
  solver_ = method.solver(params, response);
  const Matrix contrasts = class_contrasts(response.matrix);
  for (const auto contrast : contrasts.colwise()) contrast.maxCoeff(&typical_cells_.emplace_back());
}

Vector Unfolder::signal(const Vector& counts) const {
  return (counts - detector_.background).cwiseMax(0).cwiseProduct(reached_);
}

Estimate Unfolder::solve(const Vector& counts) const {
  const Vector left = signal(counts);
  Sample sample;
  sample.assign(left.sum() > 0 ? Vector(left / left.sum()) : left, left.sum());
  Estimate estimate = solver_(sample);
  estimate.shares = clip(estimate.shares.cwiseQuotient(detector_.efficiencies));
  if (!estimate.shares.allFinite())
    throw std::runtime_error(
        "the estimate is not finite; the counts span too many orders of magnitude");
  return estimate;
}

SampleEstimate Unfolder::unfold(const Vector& counts, bool with_interval, int threads) const {
  const Estimate solved = solve(counts);
  SampleEstimate estimate{.size = signal(counts).sum(), .shares = solved.shares};
  warn_of_size(estimate);
  warn_of_termination(estimate, solved.stop);
  const Vector excess = counts - detector_.background;
  if (const double lost = excess.cwiseMax(0).dot((1 - reached_.array()).matrix()); lost > 0)
    estimate.warnings.push_back(fmt::format(
        "{:g} of its counts lie in cells that the response never reaches, and are left out", lost));
  if (const Index cells = (excess.array() < 0).count(); cells > 0)
    estimate.warnings.push_back(
        fmt::format("the background exceeds its counts in {}, taken as 0", counted(cells, "cell")));
  if (!with_interval) return estimate;
  Matrix replicates(kReplicates, estimate.shares.size());
  const Key seed = Key().with("counts", std::span<const double>(span_of(counts)));
  for_each_number(kReplicates, threads, [&](int replicate) {
    Rng rng(seed.with(replicate));
    Vector drawn = counts;
    for (double& count : drawn) count = rng.poisson(count);
    replicates.row(replicate) = solve(drawn).shares;
  });
  Matrix pseudo_effects(estimate.shares.size(), estimate.shares.size());
  for_each_number(count_of(typical_cells_), threads, [&](int label) {
    Vector more = counts.cwiseMax(detector_.background);
    more[typical_cells_[label]] += kPseudoItems;
    pseudo_effects.row(label) = solve(more).shares - estimate.shares;
  });
  set_interval(estimate, replicates, pseudo_effects);
  return estimate;
}

}  // namespace ordq
