// The regression estimator: the labelled shares, corrected by how the sample's mean row differs
// from the labelled set's. Prediction-powered inference (Angelopoulos et al., 2023) is its form for
// one predictor of each share; here all columns predict each.

#include <cmath>

#include "numeric/normal.hpp"
#include "quantify/bayes/mixture.hpp"
#include "quantify/bayes/shifts.hpp"

namespace ordq::bayes {
namespace {

/// Wilson's interval for a share that is as precise as one counted in this many items.
std::pair<double, double> wilson_interval(double share, double items, double z) {
  const double prior = z * z / items;
  const double centre = (share + prior / 2) / (1 + prior);
  const double half = std::sqrt(prior * share * (1 - share) + prior * prior / 4) / (1 + prior);
  return {centre - half, centre + half};
}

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
        meter_(response),
        training_{.means = response.training_shares,
                  .squares = response.training_shares.cwiseAbs2()},
        variance_factor_(variance_factor(response)),
        critical_value_(critical_value(response.intervals.level)) {}

  Estimate operator()(Sample& sample) const {
    const Vector& shares = training_.means;
    const double sampling = 1 / sample.size();
    const double labelling = likelihood_.labelled_noise(training_);
    const NormalUpdate update(likelihood_.precision(sample.mean(), sample.size(), training_),
                              shares, shares);
    const NormalShares posterior = update.posterior(sampling + labelling, 1);
    Uncertainty wilson{.low = shares,
                       .high = shares,
                       .mean = posterior.mean,
                       .covariance = variance_factor_ * update.covariance(update.axis_variances(
                                                            sampling + labelling, 1))};
    wilson.labelled_covariance = labelling / (sampling + labelling) * wilson.covariance;
    for (Index j = 0; j < shares.size(); ++j) {
      const double items =
          shares[j] * (1 - shares[j]) / (variance_factor_ * posterior.variances[j]);
      std::tie(wilson.low[j], wilson.high[j]) =
          wilson_interval(posterior.mean[j], items, critical_value_);
    }
    Estimate estimate{.shares = posterior.mean,
                      .uncertainty = with_rounded_ends(wilson, posterior.mean, sample.size())};
    estimate.diagnosis =
        diagnosis_of(meter_(sample.mean(), sample.size(), training_,
                            (sampling + labelling) / static_cast<double>(shares.size())),
                     sampling, labelling, 0);
    estimate.belief = {.centre = shares, .spread = labelling};
    return estimate;
  }

 private:
  Likelihood likelihood_;
  DriftMeter meter_;
  ShareMoments training_;
  double variance_factor_;
  double critical_value_;
};

}  // namespace

Solver without_shift(const Params& params, const Response& response) {
  return NoShiftSolver(params, response);
}

}  // namespace ordq::bayes
