// The regression estimator: the labelled shares, corrected by how the sample's mean row differs
// from the labelled set's. Prediction-powered inference (Angelopoulos et al., 2023) is its form for
// one predictor of each share; here all columns predict each.

#include <cmath>

#include "numeric/normal.hpp"
#include "quantify/bayes/mixture.hpp"
#include "quantify/bayes/shifts.hpp"

namespace ordq::bayes {
namespace {

/// Wilson's interval takes the maximum-likelihood variance, (L - K) / L times the unbiased one.
/// With d predictors beyond the first, the residuals are too small by (L - d) / L, and the
/// predictions vary more by (L + d) / L.
double variance_factor(const Response& response) {
  const double items = response.class_sizes.sum();
  const auto rank =
      static_cast<double>(within_class_whitening(response.rows->dense(), response.members).cols());
  const double further = std::clamp(rank - 1, 0.0, items / 2);
  return std::max(1 - count_of(response.members) / items, 0.9) * (items + further) /
         (items - further);
}

class NoShiftSolver {
 public:
  NoShiftSolver(const Params& params, const Response& response)
      : likelihood_(response, params.real("temper")),
        training_{.means = response.training_shares,
                  .squares = response.training_shares.cwiseAbs2()},
        variance_factor_(variance_factor(response)),
        is_joint_(response.is_joint) {}

  Estimate operator()(Sample& sample) const {
    const Vector& shares = training_.means;
    const double sampling = 1 / sample.size();
    const double labelling = likelihood_.labelled_noise(training_);
    const NormalUpdate update(likelihood_.precision(sample.mean(), sample.size(), training_),
                              shares, shares);
    const NormalShares posterior = update.posterior(sampling + labelling, 1);
    const Vector items =
        shares.array() * (1 - shares.array()) / (variance_factor_ * posterior.variances.array());
    const auto marginals = [mean = posterior.mean, items, size = sample.size()](double level) {
      Interval ends{.low = mean, .high = mean};
      for (Index j = 0; j < mean.size(); ++j)
        std::tie(ends.low[j], ends.high[j]) = wilson_interval(mean[j], items[j], level);
      return with_rounded_ends(std::move(ends), mean, size);
    };
    JointNormal joint{.mean = posterior.mean,
                      .covariance = variance_factor_ * update.covariance(update.axis_variances(
                                                           sampling + labelling, 1))};
    if (is_joint_)
      joint.loadings = symmetric_root(labelling / (sampling + labelling) * joint.covariance);
    Estimate estimate = estimate_of({.estimate = posterior.mean,
                                     .marginals = marginals,
                                     .joint = std::move(joint),
                                     .sources = variance_sources(sampling, labelling, 0)});
    estimate.belief = {.centre = shares, .share_variance = labelling};
    return estimate;
  }

 private:
  Likelihood likelihood_;
  ShareMoments training_;
  double variance_factor_;
  bool is_joint_;
};

}  // namespace

Solver without_shift(const Params& params, const Response& response) {
  return NoShiftSolver(params, response);
}

}  // namespace ordq::bayes
