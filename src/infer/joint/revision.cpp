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

Posterior moments_of(const std::vector<Hypothesis>& hypotheses, const Vector& chances) {
  Posterior all = hypotheses.front().posterior;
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
            const Vector& known, double level) {
  const Vector chances = chances_of(hypotheses);
  bayes::ShareMixture mixture(level);
  for (int i = 0; const auto& [log_chance, own] : hypotheses) {
    Vector mean = own.mean;
    move_onto_simplex(span_of(mean), own.covariance);
    mixture.add(chances[i++], {.mean = mean, .variances = own.covariance.diagonal().cwiseMax(0)});
  }
  const Estimate found = mixture.summary(estimate.worth());
  const double unknown = estimate.gold < estimate.size ? std::max(1 - known.sum(), 0.0) : 0;
  const Vector most = (known.array() + unknown).min(1);
  estimate.shares = (known + unknown * clip(found.shares - known)).cwiseMin(most);
  estimate.low = found.uncertainty.value().low.cwiseMax(known).cwiseMin(estimate.shares);
  estimate.high = found.uncertainty.value().high.cwiseMin(most).cwiseMax(estimate.shares);
  estimate.posterior = moments_of(hypotheses, chances);
  estimate.is_revised = true;
  if (unknown > 0) return;
  estimate.posterior.mean = estimate.shares;
  estimate.posterior.covariance.setZero();
  estimate.posterior.loadings.setZero();
}

}  // namespace ordq
