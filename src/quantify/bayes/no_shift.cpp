// The regression estimator: the labelled shares, corrected by how the sample's mean row differs
// from the labelled set's. Prediction-powered inference (Angelopoulos et al., 2023) is its form for
// one predictor of each share; here all columns predict each.

#include <cmath>

#include "numeric/decompositions.hpp"
#include "numeric/normal.hpp"
#include "numeric/products.hpp"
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

/// The posterior under the likelihood exp(-p'Ap / 2), and a normal prior around `centre` with the
/// covariance `spread` (diag c - cc'). Its mean is clipped to the simplex.
JointNormal normal_update(const Matrix& precision, const Vector& centre, double spread) {
  // R R' = diag c - cc'. Along these axes both the prior and the likelihood are diagonal.
  const Matrix root =
      Matrix(centre.cwiseSqrt().asDiagonal()) - centre * centre.cwiseSqrt().transpose();
  const Eigensystem system = eigensystem_of(product(root.transpose(), product(precision, root)));
  const Matrix axes = product(root, system.vectors);
  const Vector variances = (system.values.cwiseMax(0).array() + 1 / spread).inverse();
  const Vector slopes = -axes.transpose() * (precision * centre);
  return {.mean = clip(centre + axes * variances.cwiseProduct(slopes)),
          .covariance = gram(variances.cwiseSqrt().asDiagonal() * axes.transpose())};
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
    const JointNormal posterior =
        normal_update(likelihood_.precision(sample.mean(), sample.size(), training_), shares,
                      sampling + labelling);
    const Vector items = shares.array() * (1 - shares.array()) /
                         (variance_factor_ * posterior.covariance.diagonal().array());
    const auto marginals = [mean = posterior.mean, items, size = sample.size()](double level) {
      Interval ends{.low = mean, .high = mean};
      for (Index j = 0; j < mean.size(); ++j)
        std::tie(ends.low[j], ends.high[j]) = wilson_interval(mean[j], items[j], level);
      return with_rounded_ends(std::move(ends), mean, size);
    };
    JointNormal joint{.mean = posterior.mean,
                      .covariance = variance_factor_ * posterior.covariance};
    if (is_joint_)
      joint.loadings = symmetric_root(labelling / (sampling + labelling) * joint.covariance);
    return estimate_of({.estimate = posterior.mean,
                        .marginals = marginals,
                        .joint = std::move(joint),
                        .sources = variance_sources(sampling, labelling, 0)});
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
