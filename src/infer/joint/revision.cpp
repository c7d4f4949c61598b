#include "infer/joint/revision.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/decompositions.hpp"
#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"
#include "quantify/bayes/mixture.hpp"

namespace ordq {
namespace {

JointNormal moments_of(const std::vector<Hypothesis>& hypotheses, const Vector& chances) {
  JointNormal all = hypotheses.front().posterior;
  all.mean.setZero();
  all.covariance.setZero();
  all.loadings.setZero();
  for (int i = 0; const Hypothesis& own : hypotheses) all.mean += chances[i++] * own.posterior.mean;
  for (int i = 0; const auto& [log_chance, own] : hypotheses) {
    const Vector gap = own.mean - all.mean;
    all.covariance += chances[i] * (own.covariance + gap * gap.transpose());
    all.loadings += chances[i++] * own.loadings;
  }
  return all;
}

}  // namespace

Innovation innovation_of(const Vector& surprise, const Matrix& covariance) {
  const Matrix whitening = Cholesky(covariance).inverse_factor();
  return {.precision = gram(whitening),
          .log_evidence =
              whitening.diagonal().array().log().sum() - (whitening * surprise).squaredNorm() / 2};
}

Vector chances_of(const std::vector<Hypothesis>& hypotheses) {
  const Vector logs = vector_of(column_of<Reals>(hypotheses, &Hypothesis::log_chance));
  return clip((logs.array() - logs.maxCoeff()).exp());
}

void revise(SampleEstimate& estimate, const std::vector<Hypothesis>& hypotheses,
            const Vector& known) {
  const Vector chances = chances_of(hypotheses);
  bayes::ShareMixture mixture;
  for (int i = 0; const auto& [log_chance, own] : hypotheses) {
    Vector mean = own.mean;
    move_onto_simplex(span_of(mean), own.covariance);
    mixture.add(chances[i++], {.mean = mean, .variances = own.covariance.diagonal().cwiseMax(0)});
  }
  const Distribution found = mixture.distribution(estimate.effective_size());
  const double unknown = estimate.gold < estimate.size ? std::max(1 - known.sum(), 0.0) : 0;
  const Vector most = (known.array() + unknown).min(1);
  const Vector shares = (known + unknown * clip(found.estimate - known)).cwiseMin(most);
  const auto marginals = [unbounded = found.marginals, known, most, shares](double level) {
    const auto [low, high] = unbounded(level);
    return Interval{.low = low.cwiseMax(known).cwiseMin(shares),
                    .high = high.cwiseMin(most).cwiseMax(shares)};
  };
  JointNormal joint = moments_of(hypotheses, chances);
  if (unknown == 0)
    joint = {.mean = shares, .covariance = 0 * joint.covariance, .loadings = 0 * joint.loadings};
  estimate.distribution = {.estimate = shares, .marginals = marginals, .joint = std::move(joint)};
}

}  // namespace ordq
