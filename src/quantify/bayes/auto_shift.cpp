// The default, for samples whose classes may have drifted. It starts from calibrated PCC, which is
// right if the features and the labels are perturbed alike. It moves on to the posterior under
// prior shift as far as the scores have moved much more than the features have drifted. Groups in
// the labelled set then show how that estimate errs.

#include <cmath>

#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "quantify/bayes/drift.hpp"
#include "quantify/bayes/error_regression.hpp"
#include "quantify/bayes/mixture.hpp"
#include "quantify/bayes/shifts.hpp"

namespace ordq::bayes {
namespace {

/// A normal distribution of a sample's shares, with its covariance by source.
struct SharesUnderDrift {
  Vector mean;
  Matrix of_item;  ///< Of one item's class, given its scores.
  Matrix of_drift;
  double sampling;   ///< 1/N. This and the next are multiples of `of_item`.
  double labelling;  ///< The sum of p_j^2 / L_j.
  ErrorFeatures features;
  Termination stop;
};

class DriftSolver {
 public:
  DriftSolver(Params params, const Response& response)
      : constants_(response.constants),
        is_joint_(response.is_joint),
        training_shares_(response.training_shares),
        first_calibrated_(response.matrix.rows() - response.classes() - 1),
        confusion_(response.matrix.middleRows(first_calibrated_, response.classes())),
        class_sizes_(response.effective_sizes()),
        hidden_chances_(hidden_class_chances(response)),
        mean_probes_(response.mean_probes()),
        meter_(response) {
    if (mean_probes_.size() > 0) {
      params.set("point", "median");
      params.set("smoothness", 0.0);
      Response alone = response;
      alone.is_joint = false;  // Its loadings would not be used.
      under_prior_shift_ = under_prior_shift(params, alone);
    }
    if (!response.groups.of_item.empty()) learn_from_groups(response);
  }

  Estimate operator()(Sample& sample) const {
    SharesUnderDrift found = without_groups(sample);
    if (regression_) {
      const auto [error, variance] = regression_->predict(found.features);
      found.mean = clip(found.mean + error);
      found.of_drift =
          constants_.group_variance_factor *
          (regression_->own_scale() * found.of_drift +
           variance * towards_mean_class(residual_covariance_, constants_.ordinal_share));
    }
    const Matrix covariance = found.of_drift + (found.sampling + found.labelling) * found.of_item;
    ShareMixture normal;
    normal.add(1, {.mean = found.mean, .variances = covariance.diagonal()});
    Distribution distribution = normal.distribution(sample.size());
    distribution.joint = {.mean = found.mean, .covariance = covariance};
    if (is_joint_) distribution.joint.loadings = symmetric_root(found.labelling * found.of_item);
    distribution.sources = variance_sources(found.sampling, found.labelling,
                                            found.of_drift.trace() / found.of_item.trace());
    normal.widen_for_hidden_classes(hidden_chances_, sample.size(), distribution);
    return estimate_of(std::move(distribution), found.stop);
  }

 private:
  /// The variance per class of a random reweighting that would move the mean posteriors so far.
  [[nodiscard]] double displacement(const Vector& move) const {
    constexpr double kLeastSignal = 1e-3;  // For a classifier that has learnt nothing.
    return move.cwiseAbs2().cwiseQuotient(training_shares_).sum() /
           std::max(confusion_.trace() - 1, kLeastSignal);
  }

  /// Compares as much of the displacement as these shares explain with the drift that is left in
  /// the probes.
  [[nodiscard]] double prior_shift_probability(Sample& sample, const Vector& shares,
                                               double displaced) const {
    const Residual residual =
        meter_(sample.mean(), sample.size(), {.means = shares, .squares = shares.cwiseAbs2()},
               uniform_share_variance(shares.size()));
    if (!residual.drift()) return 0;
    const double ratio =
        std::min(displaced, displacement(confusion_ * (shares - training_shares_))) /
        residual.plausible_variance();
    return 1 / (1 + std::pow(std::exp(constants_.prior_shift_threshold) / ratio,
                             constants_.prior_shift_slope));
  }

  [[nodiscard]] SharesUnderDrift without_groups(Sample& sample) const {
    const Index classes = training_shares_.size();
    const Vector& row = sample.mean();
    const Vector move = row.segment(first_calibrated_, classes) - confusion_ * training_shares_;
    // Half an item for each class keeps a variance where the classifier is sure of all.
    const Vector calibrated = clip(training_shares_ + move);
    const Vector smoothed = clip(calibrated.array() + 0.5 / class_sizes_.sum());
    const Matrix of_class = multinomial_covariance(smoothed);
    const double impurity = std::max(row[first_calibrated_ + classes], 0.5 / class_sizes_.sum());
    const Matrix of_item = impurity / of_class.trace() * of_class;
    const double sampling = 1 / sample.size();
    const double labelling = calibrated.cwiseAbs2().cwiseQuotient(class_sizes_).sum();
    const double displaced = displacement(move);

    Matrix directions = Matrix::Zero(classes, 2);
    directions.col(0) = move - confusion_ * move;  // A second step of EM, which groups may ask for.
    Matrix of_drift = constants_.drift_variance(displaced + sampling + labelling, count_of(move)) *
                      towards_mean_class(of_item, constants_.ordinal_share);
    Termination stop = Termination::kConverged;
    if (under_prior_shift_) {
      // The variance of drift stays, since a sample may pass for prior shift and not be one.
      const Estimate shifted = under_prior_shift_(sample);
      const double weight = prior_shift_probability(sample, shifted.shares, displaced);
      const Vector gap = shifted.shares - calibrated;
      directions.col(1) = weight * gap;
      of_drift += weight * (shifted.distribution.value().joint.covariance +
                            (1 - weight) * gap * gap.transpose());
      if (weight > 0.5) stop = shifted.stop;
    }
    return {.mean = clip(calibrated + directions.col(1)),
            .of_item = of_item,
            .of_drift = of_drift,
            .sampling = sampling,
            .labelling = labelling,
            .features = {.directions = directions,
                         .probes = row.tail(mean_probes_.size()) - mean_probes_,
                         .claimed_variance = of_drift.trace() / residual_covariance_trace()},
            .stop = stop};
  }

  [[nodiscard]] double residual_covariance_trace() const {
    return residual_covariance_.size() > 0 ? residual_covariance_.trace() : 1;
  }

  /// Each group was scored by a classifier that had not seen it, so it is a sample like any other.
  void learn_from_groups(const Response& response) {
    const Index classes = response.classes();
    Matrix truths = Matrix::Zero(response.rows->count(), classes);
    for (Index label = 0; const Items& items : response.members) truths(items, label++).setOnes();
    const ItemRows known(truths);
    residual_covariance_ =
        (gram(truths - response.rows->dense().middleCols(first_calibrated_, classes)) +
         multinomial_covariance(uniform_shares(classes)) / 2) /
        static_cast<double>(truths.rows());
    std::vector<ObservedError> errors;
    for (Index group = 0; const Items& items : response.groups.members()) {
      const Reals weights = pick(response.weights, items);
      Vector row(response.rows->width() + mean_probes_.size());
      row << response.rows->mean(items, weights), response.groups.probes.row(group++).transpose();
      Sample sample;
      sample.assign(row, weights.empty() ? count_of(items) : effective_size(vector_of(weights)));
      SharesUnderDrift found = without_groups(sample);
      errors.push_back(
          {.features = std::move(found.features),
           .error = known.mean(items, weights) - found.mean,
           .noise = found.sampling * found.of_item.trace() / residual_covariance_.trace()});
    }
    regression_.emplace(errors, residual_covariance_.diagonal(), constants_);
  }

  ShiftConstants constants_;
  bool is_joint_;
  Vector training_shares_;
  Index first_calibrated_;  ///< The rows end in the calibrated posteriors and their impurity.
  Matrix confusion_;        ///< The mean calibrated posteriors of each class, a column each.
  Vector class_sizes_;
  Vector hidden_chances_;
  Vector mean_probes_;
  DriftMeter meter_;
  Solver under_prior_shift_;  ///< Null without probes.
  // These two are set if the labelled set has groups.
  Matrix residual_covariance_;
  std::optional<ErrorRegression> regression_;
};

}  // namespace

Solver under_drift(const Params& params, const Response& response) {
  return DriftSolver(params, response);
}

}  // namespace ordq::bayes
