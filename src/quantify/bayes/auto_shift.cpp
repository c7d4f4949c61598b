// Averages over the levels of drift and the priors of the shares, by their marginal likelihoods.
// Where drift explains the sample's mean row the estimate is a calibrated PCC, and where only a
// change of shares does, it is that of `shift=prior`.

#include <cmath>

#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"
#include "numeric/simplex_normal.hpp"
#include "quantify/bayes/drift_prior.hpp"
#include "quantify/bayes/mixture.hpp"
#include "quantify/bayes/shifts.hpp"

namespace ordq::bayes {
namespace {

class DriftSolver {
 public:
  DriftSolver(const Params& params, const Response& response)
      : likelihood_(response, params.real("temper"), kPooledItems),
        meter_(response),
        prior_(params.real("drift_scale"), params.real("spread_scale")),
        width_scale_(params.real("width_scale")),
        is_joint_(response.is_joint),
        training_shares_(response.training_shares),
        training_noise_(1 / response.effective_sizes().sum()),
        hidden_chances_(hidden_class_chances(response)) {}

  // The noise depends on the shares, so a first posterior supplies them for the second.
  Estimate operator()(Sample& sample) const {
    const Vector start = (training_shares_ + uniform_shares(training_shares_.size())) / 2;
    const ShareMoments rough = average(sample, ShareMoments::vaguely(start)).shares.moments();
    Averaged found = average(sample, rough);
    found.shares.scale_deviations(width_scale_);
    Distribution distribution = found.shares.distribution(sample.size());
    distribution.joint = {.mean = found.shares.merged().mean,
                          .covariance = width_scale_ * width_scale_ * found.covariance};
    distribution.sources = found.sources;
    if (is_joint_) {
      distribution.joint.loadings = symmetric_root(
          sandwich(width_scale_ * found.gain,
                   likelihood_.labelled_precision(sample.mean(), sample.size(), rough)));
    }
    // A rare class can hide much of the sample only if the shares have moved far.
    found.shares.widen_for_hidden_classes(
        std::max(found.far_chance, kLeastFarChance) * hidden_chances_, sample.size(), distribution);
    Estimate estimate = estimate_of(std::move(distribution), stop_of(found.converged));
    estimate.belief = found.belief;
    return estimate;
  }

 private:
  static constexpr double kPooledItems = 10;
  static constexpr double kLeastWeight = 1e-4;
  static constexpr double kLeastFarChance = 0.15;
  static constexpr Index kFarPriors = 4;

  struct Averaged {
    ShareMixture shares;
    std::vector<VarianceSource> sources{};
    double far_chance = 0;  ///< That of the last `kFarPriors` priors, which are the widest.
    bool converged = true;
    Matrix covariance{};
    Matrix gain{};  ///< How the posterior mean follows the slope of the log likelihood.
    ShiftBelief belief{};
  };

  /// The weighted sums that make the covariance of a mixture.
  struct CovarianceSums {
    Vector along_axes;  ///< Of the components with a normal prior.
    Matrix others;      ///< Of the other components' covariances, and of the squares of all means.
    Vector gain_along_axes;  ///< The same two, of the covariances without drift.
    Matrix other_gains;
  };

  /// What all hypotheses on one sample have in common.
  struct Evidence {
    Matrix precision;
    NormalUpdate near_training;
    double noise;  ///< That of a mean row without drift.
    double size;

    [[nodiscard]] double inflation(const DriftLevel& level) const {
      return 1 + level.drift / noise;
    }
  };

  /// Even without a shift, the two sets' shares differ by their sampling noise.
  [[nodiscard]] double spread(const DriftLevel& level, Index prior, double size) const {
    constexpr double kMostSpread = 0.8;
    return std::min(level.spreads[prior] + 1 / size + training_noise_, kMostSpread);
  }

  /// Levels x priors. The uniform prior's evidence is that of a normal one with its moments.
  [[nodiscard]] Matrix weights_of(const Evidence& evidence, const Residual& residual) const {
    const Vector uniform = uniform_shares(training_shares_.size());
    const NormalUpdate anywhere(evidence.precision, uniform, uniform);
    const Vector chances = prior_.level_chances(residual);
    Matrix logs(chances.size(), prior_.levels().front().log_chances.size());
    for (Index row = 0; const DriftLevel& level : prior_.levels()) {
      const double inflation = evidence.inflation(level);
      auto own = logs.row(row);
      own = level.log_chances.array() + std::log(chances[row++] + 1e-300);
      for (Index prior = 0; prior < level.spreads.size(); ++prior)
        own[prior] +=
            evidence.near_training.log_evidence(spread(level, prior, evidence.size), inflation);
      own[level.spreads.size()] += anywhere.log_evidence(1.0 / (count_of(uniform) + 1), inflation);
    }
    return (logs.array() - logs.maxCoeff()).exp();
  }

  /// One component, which it also adds to `sums`.
  [[nodiscard]] NormalShares posterior(const Evidence& evidence, const DriftLevel& level,
                                       Index prior, double weight, CovarianceSums& sums,
                                       bool& converged) const {
    const double inflation = evidence.inflation(level);
    if (prior < level.spreads.size()) {
      const double own_spread = spread(level, prior, evidence.size);
      const Vector variances = evidence.near_training.axis_variances(own_spread, inflation);
      sums.along_axes += weight * level.unseen_factor * variances;
      sums.gain_along_axes += weight / inflation * variances;
      return evidence.near_training.posterior(own_spread, inflation);
    }
    const SimplexMoments moments = moments_of({.precision = evidence.precision / inflation,
                                               .pull = Vector::Zero(training_shares_.size()),
                                               .floor = least_share(evidence.size)});
    converged = converged && moments.converged;
    sums.others += weight * level.unseen_factor * moments.covariance;
    sums.other_gains += weight / inflation * moments.covariance;
    return {.mean = clip(moments.mean), .variances = moments.covariance.diagonal()};
  }

  /// Geometric means over the hypotheses. The noise is added first, since either variance may be 0.
  [[nodiscard]] ShiftBelief belief_of(const Matrix& chances, double noise) const {
    constexpr double kUniformSpread = 0.4;
    double log_spread = 0;
    double log_drift = 0;
    for (Index row = 0; const DriftLevel& level : prior_.levels()) {
      Vector spreads(chances.cols());
      spreads << level.spreads, kUniformSpread;
      log_spread += chances.row(row).dot((spreads.array() + noise).log().matrix());
      log_drift += chances.row(row++).sum() * std::log(level.drift + noise);
    }
    return {.centre = training_shares_,
            .share_variance = std::exp(log_spread) - noise + training_noise_,
            .drift_variance = std::max(std::exp(log_drift) - noise, 0.0)};
  }

  Averaged average(Sample& sample, const ShareMoments& shares) const {
    const Index classes = training_shares_.size();
    const double sampling = 1 / sample.size();
    const double labelling = likelihood_.labelled_noise(shares);
    const Matrix precision = likelihood_.precision(sample.mean(), sample.size(), shares);
    // The prior variance of a prevalence grows with its size, taken between the training value and
    // the sample's.
    const Vector between =
        0.58 * training_shares_ + 0.4 * shares.means + 0.02 * uniform_shares(classes);
    const Evidence evidence{.precision = precision,
                            .near_training = NormalUpdate(precision, training_shares_, between),
                            .noise = sampling + labelling,
                            .size = sample.size()};
    const Residual residual =
        meter_(sample.mean(), sample.size(), shares, uniform_share_variance(classes));
    const Matrix weights = weights_of(evidence, residual);

    Averaged found{.shares = {}, .far_chance = weights.rightCols(kFarPriors).sum() / weights.sum()};
    double variance = 0;
    double without_drift = 0;
    CovarianceSums sums{.along_axes = Vector::Zero(classes),
                        .others = Matrix::Zero(classes, classes),
                        .gain_along_axes = Vector::Zero(classes),
                        .other_gains = Matrix::Zero(classes, classes)};
    for (Index prior = 0; prior < weights.cols(); ++prior) {
      ShareMixture over_levels;
      for (Index row = 0; const DriftLevel& level : prior_.levels()) {
        const double weight = weights(row++, prior);
        if (weight < kLeastWeight) continue;
        NormalShares own = posterior(evidence, level, prior, weight, sums, found.converged);
        sums.others.noalias() += weight * own.mean * own.mean.transpose();
        without_drift += weight * own.variances.sum() / evidence.inflation(level);
        own.variances *= level.unseen_factor;
        variance += weight * own.variances.sum();
        over_levels.add(weight, std::move(own));
      }
      if (over_levels.weight() > 0) found.shares.add(over_levels.weight(), over_levels.merged());
    }
    const Vector mean = found.shares.merged().mean;
    found.covariance =
        (evidence.near_training.covariance(sums.along_axes) + sums.others) / found.shares.weight() -
        mean * mean.transpose();
    if (is_joint_) {
      found.gain = (evidence.near_training.covariance(sums.gain_along_axes) + sums.other_gains) /
                   found.shares.weight();
      found.belief = belief_of(weights / weights.sum(), evidence.noise);
    }
    found.sources =
        variance_sources(without_drift * sampling / evidence.noise,
                         without_drift * labelling / evidence.noise, variance - without_drift);
    return found;
  }

  Likelihood likelihood_;
  DriftMeter meter_;
  DriftPrior prior_;
  double width_scale_;
  bool is_joint_;
  Vector training_shares_;
  double training_noise_;
  Vector hidden_chances_;
};

}  // namespace

Solver under_drift(const Params& params, const Response& response) {
  return DriftSolver(params, response);
}

}  // namespace ordq::bayes
