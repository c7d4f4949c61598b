#include "infer/joint/pooling.hpp"

#include <algorithm>
#include <cmath>

#include "infer/joint/series.hpp"
#include "numeric/decompositions.hpp"
#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "quantify/bayes/error_regression.hpp"
#include "quantify/bayes/mixture.hpp"

namespace ordq {
namespace {

using bayes::ObservedError;

/// What all samples say of one sample's error. Variances are multiples of one item's.
struct SystematicError {
  Vector mean;
  double variance;
  double common_variance;  ///< The part of that variance which all samples share.
  double own_scale;        ///< Of the rest of the error, over the claimed variance.
};

/// The regression, and in time the smoothing of its residuals. An error that was not observed has
/// an infinite noise.
std::vector<SystematicError> systematic_errors(const PooledSamples& samples,
                                               const std::vector<ObservedError>& errors,
                                               const Vector& unit) {
  std::vector<ObservedError> observed;
  std::ranges::copy_if(errors, std::back_inserter(observed),
                       [](const ObservedError& own) { return std::isfinite(own.noise); });
  const bayes::ErrorRegression regression(observed, unit, samples.model.constants());
  std::vector<SystematicError> found;
  std::vector<SeriesStep> steps;
  for (int i = 0; const auto& [features, error, noise] : errors) {
    const auto [mean, variance] = regression.predict(features);
    found.push_back({.mean = mean,
                     .variance = variance,
                     .common_variance = std::min(variance, regression.common_variance()),
                     .own_scale = regression.own_scale()});
    const SampleKey& key = samples.keys[i];
    const bool goes_on = i > 0 && samples.keys[i - 1].series == key.series;
    steps.push_back(
        {.gap = goes_on ? std::optional(key.time - samples.keys[i - 1].time) : std::nullopt,
         .variance = regression.own_scale() * features.claimed_variance,
         .observed = (error - mean).cwiseQuotient(unit.cwiseSqrt()),
         .noise = noise});
    ++i;
  }
  if (!samples.in_time) return found;
  const SmoothedSeries trend = average_smoothing(steps, std::max(count_of(unit) - 1, 1));
  for (Index i = 0; SystematicError & own : found) {
    own.mean += unit.cwiseSqrt().cwiseProduct(trend.means.row(i).transpose());
    own.variance += trend.variances[i++];
    own.own_scale *= trend.own_share;
  }
  return found;
}

/// One sample, in coordinates x along which its errors are independent: p = `centre` + `axes` x.
struct OwnError {
  Vector centre;  ///< With the systematic error.
  Matrix axes;
  Vector systematic;  ///< This and the next are variances of the centre.
  Matrix shared;      ///< The covariance that is common to all samples.
  /// The variances of the own error, if they are this multiple of the usual ones.
  std::function<Vector(double scale)> variances;
  double log_scale_sd;
  Vector reading;
  Vector noise;  ///< Infinite without a reading.
  Vector bias;   ///< The variance of an error that all readings have, so that none averages it out.
};

/// Averages the normal posteriors over the scale of the sample's own error. The centre has seen the
/// sample's reading too, so what remains of its variance is (1 - gain)^2 times it.
Distribution posterior_of(const OwnError& error, double size) {
  const Eigen::ArrayXd precisions = error.noise.cwiseInverse();
  const Reals log_scales = bayes::log_scale_grid(1);
  const Vector chances = probabilities_of(vector_of(column_of<Reals>(log_scales, [&](double log) {
    const Eigen::ArrayXd inflation = 1 + error.variances(std::exp(log)).array() * precisions;
    return bayes::log_logistic_density(log, 0, error.log_scale_sd) -
           (error.reading.array().square() * precisions / inflation + inflation.log()).sum() / 2;
  })));
  const Index count = error.axes.cols();
  Vector mean = Vector::Zero(count);
  Vector mean_rest = mean;
  Matrix squares = Matrix::Zero(count, count);
  std::vector<std::pair<double, bayes::NormalShares>> components;
  for (Index i = 0; i < chances.size(); ++i) {
    const Eigen::ArrayXd prior = error.variances(std::exp(log_scales[i]));
    const Eigen::ArrayXd rest = 1 / (1 + prior * precisions);
    const Vector move = (1 - rest) * error.reading.array();
    const Vector variances =
        rest * prior + rest.square() * error.systematic.array() + error.bias.array();
    mean += chances[i] * move;
    mean_rest += chances[i] * rest.matrix();
    squares += chances[i] * (Matrix(variances.asDiagonal()) + move * move.transpose());
    if (chances[i] > kNegligibleProbability)
      components.emplace_back(chances[i], bayes::NormalShares{error.centre + error.axes * move,
                                                              error.axes.cwiseAbs2() * variances});
  }
  JointNormal joint{.mean = error.centre + error.axes * mean,
                    .covariance = sandwich(error.axes, squares - mean * mean.transpose()),
                    .loadings = symmetric_root(sandwich(
                        error.axes, sandwich(Matrix(mean_rest.asDiagonal()), error.shared) +
                                        Matrix(error.bias.asDiagonal())))};
  bayes::ShareMixture mixture;
  for (auto& [chance, component] : components) {
    move_onto_simplex(span_of(component.mean), joint.covariance);
    mixture.add(chance, std::move(component));
  }
  Distribution distribution = mixture.distribution(size);
  distribution.joint = std::move(joint);
  return distribution;
}

/// No share can be less than what its gold rows amount to, or more than that and all other rows.
Distribution within_bounds(Distribution unbounded, const Vector& known, bool all_are_known) {
  const double unknown = all_are_known ? 0 : std::max(1 - known.sum(), 0.0);
  const Vector most = (known.array() + unknown).min(1);
  const Vector shares = (known + unknown * clip(unbounded.estimate - known)).cwiseMin(most);
  const auto marginals = [inner = unbounded.marginals, known, most, shares](double level) {
    const auto [low, high] = inner(level);
    return Interval{.low = low.cwiseMax(known).cwiseMin(shares),
                    .high = high.cwiseMin(most).cwiseMax(shares)};
  };
  JointNormal& joint = unbounded.joint;
  if (all_are_known)
    joint = {.mean = shares, .covariance = 0 * joint.covariance, .loadings = 0 * joint.loadings};
  return {.estimate = shares, .marginals = marginals, .joint = std::move(joint)};
}

/// Columns that span the changes of shares, with `to_shares` `to_shares`' = `covariance`.
struct ShareAxes {
  Matrix to_shares;
  Matrix from_shares;

  static ShareAxes whitening(const Matrix& covariance) {
    const Eigensystem system = eigensystem_of(covariance);
    const Index count = covariance.rows() - 1;
    const Vector deviations = system.values.tail(count).cwiseSqrt();
    return {.to_shares = system.vectors.rightCols(count) * deviations.asDiagonal(),
            .from_shares = deviations.cwiseInverse().asDiagonal() *
                           system.vectors.rightCols(count).transpose()};
  }
  [[nodiscard]] ShareAxes rotated(const Matrix& rotation) const {
    return {.to_shares = product(to_shares, rotation),
            .from_shares = product(rotation.transpose(), from_shares)};
  }
};

Vector mean_shares(std::span<const SampleEstimate> samples, const ScoreModel& model) {
  Vector sum = Vector::Zero(model.class_sizes().size());
  for (const SampleEstimate& sample : samples) sum += sample.effective_size() * sample.shares();
  return clip(sum.array() + 0.5);  // Jeffreys's half an item for each class.
}

class GoldCorrection {
 public:
  explicit GoldCorrection(const PooledSamples& samples)
      : samples_(samples), constants_(samples.model.constants()) {
    for (int i = 0; i < count_of(samples.keys); ++i) {
      const int number = samples.keys[i].number;
      gold_.push_back(samples.evidence.sums(number).gold == 0
                          ? std::nullopt
                          : std::optional(GoldRows(samples.evidence, number, classes())));
    }
    predictor_ = ClassPredictor::tuned(samples.model, mean_shares(samples.estimates, samples.model),
                                       gold_, constants_.prior_gold_rows);
    double impurity = 0;
    for (int i = 0; i < count_of(gold_); ++i) impurity += 1 - likely_shares(i).squaredNorm();
    unexplained_share_ = predictor_.residual_covariance.trace() * count_of(gold_) / impurity;
  }

  /// An error without its features, in units of the predictor's residual covariance.
  [[nodiscard]] ObservedError error_of(int i) const {
    const SampleEstimate& estimate = samples_.estimates[i];
    const double unit = predictor_.residual_covariance.trace();
    ObservedError found{.features = {.directions = {},
                                     .probes = {},
                                     .claimed_variance = of_rows(i).covariance.trace() / unit},
                        .error = Vector::Zero(classes()),
                        .noise = HUGE_VAL};
    if (gold_[i]) {
      found.error = gold_[i]->estimate(predictor_) - estimate.shares();
      found.noise = gold_[i]->noise() * expected_covariance(i).trace() / unit;
    }
    return found;
  }

  [[nodiscard]] Vector unit() const { return predictor_.residual_covariance.diagonal(); }

  /// Up to the claimed variance, the error keeps the shape that the method claims. Beyond, it is
  /// drift, and has the shape of one item's residual.
  [[nodiscard]] Distribution corrected(int i, const SystematicError& systematic,
                                       double log_scale_sd) const {
    const SampleEstimate& estimate = samples_.estimates[i];
    const JointNormal method = of_rows(i);
    const Matrix of_item = item_covariance(i);
    const ShareAxes white = ShareAxes::whitening(of_item);
    const Eigensystem claimed = eigensystem_of(sandwich(white.from_shares, method.covariance));
    const ShareAxes axes = white.rotated(claimed.vectors);
    const Vector ones = Vector::Ones(classes() - 1);
    const double per_unit = predictor_.residual_covariance.trace() / of_item.trace();
    const double isotropic = method.covariance.trace() / of_item.trace();
    const auto variances = [&](double scale) -> Vector {
      const double multiple = scale * systematic.own_scale;
      const Vector scaled = std::min(multiple, 1.0) * claimed.values.cwiseMax(0) +
                            std::max(multiple - 1, 0.0) * isotropic * ones;
      return scaled.cwiseMax(1 / estimate.effective_size());  // The residuals of its own rows.
    };
    const Vector centre = estimate.shares() + systematic.mean -
                          systematic.mean.sum() * of_item.diagonal() / of_item.trace();
    const std::optional<GoldRows>& gold = gold_[i];
    const Distribution posterior = posterior_of(
        {.centre = centre,
         .axes = axes.to_shares,
         .systematic = per_unit * systematic.variance * ones,
         .shared = std::min(systematic.own_scale, 1.0) *
                       gram(product(axes.from_shares, method.loadings).transpose()) +
                   Matrix((per_unit * systematic.common_variance * ones).asDiagonal()),
         .variances = variances,
         .log_scale_sd = log_scale_sd,
         .reading = gold ? Vector(axes.from_shares * (gold->estimate(predictor_) - centre))
                         : Vector(0 * ones),
         .noise = (gold ? gold->noise() : HUGE_VAL) * ones,
         .bias = 0 * ones},
        estimate.effective_size());
    return gold ? within_bounds(posterior, gold->known(), estimate.gold == estimate.size)
                : posterior;
  }

 private:
  [[nodiscard]] Index classes() const { return samples_.model.class_sizes().size(); }

  /// Gold rows tell of their own sample, so the method's distribution must be about the rows too.
  /// It is at least as uncertain as the residuals of the sample's own rows leave it.
  [[nodiscard]] JointNormal of_rows(int i) const {
    const SampleEstimate& estimate = samples_.estimates[i];
    JointNormal joint =
        estimate.distribution.for_target(Target::kRows, estimate.effective_size()).joint;
    const Matrix least = predictor_.residual_covariance / estimate.effective_size();
    if (joint.covariance.trace() < least.trace()) joint.covariance += least;
    return joint;
  }

  [[nodiscard]] Vector likely_shares(int i) const {
    Vector counts = constants_.prior_gold_rows * samples_.estimates[i].shares();
    if (gold_[i]) counts += gold_[i]->size() * gold_[i]->shares();
    return clip(counts + uniform_shares(classes()) / 2);
  }

  /// Of one item's residual in this sample: halfway between that of all samples, and a multinomial
  /// one at the sample's shares.
  [[nodiscard]] Matrix expected_covariance(int i) const {
    return (predictor_.residual_covariance +
            unexplained_share_ * multinomial_covariance(likely_shares(i))) /
           2;
  }

  /// The same, updated by the sample's own gold rows.
  [[nodiscard]] Matrix item_covariance(int i) const {
    Matrix expected = expected_covariance(i);
    if (!gold_[i]) return expected;
    return (constants_.prior_gold_rows * expected + gold_[i]->residual_scatter(predictor_) +
            unseen_errors(classes())) /
           (constants_.prior_gold_rows + gold_[i]->size() - 1);
  }

  const PooledSamples& samples_;
  const ShiftConstants& constants_;
  std::vector<std::optional<GoldRows>> gold_;
  ClassPredictor predictor_;
  double unexplained_share_ = 0;  ///< Of the variance of an item's class.
};

/// The directions are a further step of EM, and what the method has added to calibrated PCC.
void add_features(const PooledSamples& samples, std::vector<ObservedError>& errors) {
  const Response& labelled = samples.model.response();
  const Matrix slopes = ClassPredictor::at(samples.model, labelled.training_shares).slopes;
  const Matrix confusion = product(slopes, labelled.matrix);
  const Vector mean_probes = labelled.mean_probes();
  for (int i = 0; i < count_of(errors); ++i) {
    const SampleSums& sums = samples.evidence.sums(samples.keys[i].number);
    const Vector row = sums.scores / sums.weight;
    const Vector move = slopes * row.head(slopes.cols()) - confusion * labelled.training_shares;
    errors[i].features.directions = side_by_side(
        move - confusion * move, samples.estimates[i].shares() - labelled.training_shares - move);
    errors[i].features.probes = row.tail(mean_probes.size()) - mean_probes;
  }
}

}  // namespace

void correct_by_gold(const PooledSamples& samples) {
  const ShiftConstants& constants = samples.model.constants();
  const GoldCorrection correction(samples);
  const int count = count_of(samples.estimates);
  if (count == 1) {  // Nothing tells a systematic error from the sample's own.
    samples.estimates.front().distribution = correction.corrected(
        0,
        {.mean = 0 * correction.unit(),
         .variance = 0,
         .common_variance = 0,
         .own_scale = std::exp(constants.log_scale_mean)},
        std::hypot(constants.log_scale_sd_of_tasks, constants.log_scale_sd_of_samples));
    return;
  }
  auto errors = column_of<std::vector<ObservedError>>(
      all_items(count), [&](int i) { return correction.error_of(i); });
  add_features(samples, errors);
  for (int i = 0;
       const SystematicError& own : systematic_errors(samples, errors, correction.unit())) {
    samples.estimates[i].distribution =
        correction.corrected(i, own, constants.log_scale_sd_of_samples);
    ++i;
  }
}

// Along the canonical axes, an item's class has the variance 1, and the least-squares reading of
// its scores the variance `blurs`. Under Dirichlet's uniform prior, a share has 1 / (K + 1).
void pool_by_scores(const PooledSamples& samples) {
  constexpr double kLeastSignal = 1e-9;  // For classes that the scores cannot tell apart.
  const ScoreModel& model = samples.model;
  const Vector centre = mean_shares(samples.estimates, model);
  const ShareAxes white = ShareAxes::whitening(multinomial_covariance(centre));
  const Matrix whitening = Cholesky(model.covariance(centre)).inverse_factor();
  const Matrix signal = product(whitening, product(model.class_means(), white.to_shares));
  const Eigensystem canonical = eigensystem_of(gram(signal));
  const Matrix axes = product(white.to_shares, canonical.vectors);
  const Vector blurs = canonical.values.cwiseMax(kLeastSignal).cwiseInverse();
  const double claimed = 1 / static_cast<double>(centre.size() + 1);

  const int count = count_of(samples.estimates);
  Matrix readings(count, axes.cols());
  Matrix noises(count, axes.cols());
  for (int i = 0; const SampleEstimate& estimate : samples.estimates) {
    const SampleSums& sums = samples.evidence.sums(samples.keys[i].number);
    // The scores are weighted as their noise is at the sample's likely shares.
    const double trust = claimed / (claimed + blurs.minCoeff() / estimate.effective_size());
    const Matrix weights =
        Cholesky(model.covariance(centre + trust * (estimate.shares() - centre))).inverse_factor();
    const Matrix own_signal = product(weights, product(model.class_means(), axes));
    const Matrix own_blurs =
        gram(Cholesky(gram(own_signal) + kLeastSignal * Matrix::Identity(axes.cols(), axes.cols()))
                 .inverse_factor());
    const Vector gap =
        sums.scores.head(weights.cols()) / sums.weight - model.class_means() * centre;
    readings.row(i) = own_blurs * (own_signal.transpose() * (weights * gap));
    noises.row(i++) = own_blurs.diagonal() / estimate.effective_size();
  }
  // The regression is about the populations, so its noise includes the sampling of the classes.
  std::vector<std::vector<SystematicError>> by_axis;
  for (Index axis = 0; axis < axes.cols(); ++axis) {
    const auto errors = column_of<std::vector<ObservedError>>(all_items(count), [&](int i) {
      return ObservedError{
          .features = {.directions = Matrix::Zero(1, 1), .probes = {}, .claimed_variance = claimed},
          .error = Vector::Constant(1, readings(i, axis)),
          .noise = noises(i, axis) + 1 / samples.estimates[i].effective_size()};
    });
    by_axis.push_back(systematic_errors(samples, errors, Vector::Ones(1)));
  }
  for (int i = 0; SampleEstimate & estimate : samples.estimates) {
    const auto along_axes = [&](const auto& field) {
      return vector_of(column_of<Reals>(
          by_axis, [&](const auto& errors) { return std::invoke(field, errors[i]); }));
    };
    const Vector level = along_axes([](const SystematicError& own) { return own.mean[0]; });
    const Vector own_variances = claimed * along_axes(&SystematicError::own_scale);
    estimate.distribution = posterior_of(
        {.centre = centre + axes * level,
         .axes = axes,
         .systematic = along_axes(&SystematicError::variance),
         .shared = Matrix(along_axes(&SystematicError::common_variance).asDiagonal()),
         .variances = [&](double scale) -> Vector {
           return scale * own_variances.array() + 1 / estimate.effective_size();
         },
         .log_scale_sd = model.constants().log_scale_sd_of_samples,
         .reading = readings.row(i).transpose() - level,
         .noise = noises.row(i),
         .bias = blurs * estimate.shares().cwiseAbs2().cwiseQuotient(model.class_sizes()).sum()},
        estimate.effective_size());
    ++i;
  }
}

}  // namespace ordq
