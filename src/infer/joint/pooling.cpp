// Each sample gives up to two readings of its shares: one from its mean scores, which drift
// disturbs, and one from its gold rows. Along each axis, a local level model learns how the samples
// vary and smooths their levels. Each sample is then updated from its level by its own readings.

#include "infer/joint/pooling.hpp"

#include <algorithm>
#include <cmath>

#include "infer/joint/gold.hpp"
#include "infer/joint/revision.hpp"
#include "infer/joint/variation.hpp"
#include "numeric/decompositions.hpp"
#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

using Samples = std::vector<SampleEstimate>;

/// Coordinates x for the shares, p = `centre` + `to_shares` x. One item's class has the variance 1
/// along each axis, and its scores have the variance `blurs` within the classes.
struct ShareAxes {
  Vector centre;
  Matrix to_shares;
  Matrix from_shares;
  Matrix from_scores;  ///< By generalised least squares, and the same for all samples.
  Vector blurs;
};

ShareAxes axes_around(const Vector& centre, const ScoreModel& model) {
  const Eigensystem of_classes = eigensystem_of(multinomial_covariance(centre));
  const Index count = centre.size() - 1;
  const Matrix root =
      of_classes.vectors.rightCols(count) * of_classes.values.tail(count).cwiseSqrt().asDiagonal();
  const Matrix whitening = Cholesky(model.covariance(centre)).inverse_factor();
  const Matrix signal = product(whitening, product(model.class_means(), root));
  const Eigensystem of_signal = eigensystem_of(gram(signal));
  const Vector blurs = of_signal.values.cwiseMax(1e-5).cwiseInverse();
  const Matrix to_shares = product(root, of_signal.vectors);
  return {.centre = centre,
          .to_shares = to_shares,
          .from_shares = to_shares.transpose() * centre.cwiseInverse().asDiagonal(),
          .from_scores = blurs.asDiagonal() *
                         product(product(signal, of_signal.vectors).transpose(), whitening),
          .blurs = blurs};
}

Vector mean_shares(const Samples& samples) {
  Vector sum = Vector::Zero(samples.front().shares().size());
  for (const SampleEstimate& sample : samples) sum += sample.shares();
  return 0.98 * clip(sum) + 0.02 * uniform_shares(sum.size());
}

/// The mean of the method's beliefs. One that has none takes all shares to be as likely.
ShiftBelief common_belief(const Samples& samples) {
  const Index classes = samples.front().shares().size();
  const ShiftBelief flat{.centre = uniform_shares(classes),
                         .share_variance = 1 / (static_cast<double>(classes) + 1)};
  ShiftBelief mean{.centre = samples.front().belief.value_or(flat).centre};
  for (const SampleEstimate& sample : samples) {
    mean.share_variance += sample.belief.value_or(flat).share_variance / count_of(samples);
    mean.drift_variance += sample.belief.value_or(flat).drift_variance / count_of(samples);
  }
  return mean;
}

constexpr double kSlightDrift = 0.003;

/// What the method expects of one sample is divided among the start, the wander over the whole
/// `span` of time, and the sample's own deviation. With gold labels, drift is always possible.
Variation expected_variation(const ShiftBelief& belief, bool has_gold, double span) {
  const double drift = belief.drift_variance + (has_gold ? kSlightDrift : 0);
  const auto part = [&](double factor) {
    return Causes{.shares = factor * belief.share_variance,
                  .look = factor * drift,
                  .meaning = factor * drift / (2 + 10 * drift)};
  };
  return {.start = part(0.5), .wander = part(span > 0 ? 0.5 / span : 0), .own = part(0.5)};
}

/// Adds the method's own estimate as a hypothesis, for samples without any gold labels. The others
/// then cannot tell its drift from a change of its shares, so it keeps the part of the weight that
/// drift has in its variance. It is also the more exact one where pooling would hardly shrink it.
void keep_own_estimate(const SampleEstimate& estimate, double shrinkage,
                       std::vector<Hypothesis>& hypotheses) {
  constexpr double kSlightShrinkage = 0.15;
  if (estimate.distribution.sources.empty()) return;
  const double part = std::lerp(find_named(estimate.distribution.sources, "drift")->share, 1,
                                1 / (1 + std::pow(shrinkage / kSlightShrinkage, 2)));
  const Vector chances = chances_of(hypotheses);
  for (Index i = 0; Hypothesis & own : hypotheses)
    own.log_chance = std::log((1 - part) * chances[i++] + 1e-300);
  hypotheses.push_back({.log_chance = std::log(part),
                        .posterior = {.mean = estimate.shares(),
                                      .covariance = estimate.distribution.joint.covariance,
                                      .loadings = 0 * hypotheses.front().posterior.loadings}});
}

class Pool {
 public:
  Pool(const Samples& samples, const std::vector<SampleKey>& keys, const Evidence& evidence,
       const ScoreModel& model, bool in_time)
      : keys_(keys),
        evidence_(evidence),
        model_(model),
        has_gold_(std::ranges::any_of(samples, &SampleEstimate::gold)),
        axes_(axes_around(mean_shares(samples), model)),
        predictor_(predictor_from_all_gold()) {
    const ShiftBelief belief = common_belief(samples);
    const Vector start = axes_.from_shares * (belief.centre - axes_.centre);
    for (Index axis = 0; axis < start.size(); ++axis)
      data_.push_back(
          {.start = start[axis],
           .blur = axes_.blurs[axis],
           .labelling = axes_.centre.cwiseAbs2().cwiseQuotient(model.class_sizes()).sum()});
    double span = 0;
    for (int i = 0, first = 0; i < count_of(samples); ++i) {
      const bool starts = i == 0 || (in_time && keys[i].series != keys[i - 1].series);
      if (starts) first = i;
      const double gap = in_time && !starts ? keys[i].time - keys[i - 1].time : 0;
      if (gap > 0) span = std::max(span, keys[i].time - keys[first].time);
      add_step(i, samples[i], starts ? std::nullopt : std::optional(gap), belief);
    }
    const Variation expected = expected_variation(belief, has_gold_, span);
    variations_ = learn_variation(data_, expected, has_gold_);
    if (allow_for_jumps(data_, variations_))
      variations_ = learn_variation(data_, expected, has_gold_);
    for (int axis = 0; const AxisData& own : data_) {
      const Variation& variation = variations_[axis++];
      levels_.push_back(smoothed_levels(own.prior(variation), own.level_steps(variation)));
    }
  }

  /// A few samples lie much further from the level than the rest, so its deviation has heavy tails.
  void revise_sample(int i, SampleEstimate& estimate) const {
    constexpr std::array<std::pair<double, double>, 3> kScalesAndChances{
        {{0.8, 0.85}, {3, 0.12}, {15, 0.03}}};
    const Index count = count_of(data_);
    Readings readings{.values = Vector::Zero(2 * count),
                      .noise = kUnobserved * Matrix::Identity(2 * count, 2 * count)};
    readings.values.tail(count) = by_scores(i);
    readings.noise.bottomRightCorner(count, count) = noise_of_scores(estimate);
    Vector known = Vector::Zero(count + 1);
    if (const std::optional<GoldRows> gold = gold_of(i)) {
      const GoldEstimate seen = on_axes(gold->cautious_estimate(predictor_));
      readings.values.head(count) = seen.shares;
      readings.noise.topLeftCorner(count, count) = seen.covariance;
      known = gold->known();
    }
    std::vector<Hypothesis> hypotheses;
    for (const auto& [scale, chance] : kScalesAndChances) {
      hypotheses.push_back(updated(i, readings, scale));
      hypotheses.back().log_chance += std::log(chance);
    }
    if (!has_gold_) keep_own_estimate(estimate, shrinkage(i), hypotheses);
    revise(estimate, hypotheses, known);
  }

  [[nodiscard]] SharedErrors shared_errors() && { return errors_of_levels(std::move(levels_)); }

 private:
  /// By the gold rows on all axes, and then by the scores.
  struct Readings {
    Vector values;
    Matrix noise;
  };

  [[nodiscard]] std::optional<GoldRows> gold_of(int i) const {
    if (evidence_.sums(keys_[i].number).gold == 0) return std::nullopt;
    return GoldRows(evidence_, keys_[i].number, axes_.centre.size());
  }

  [[nodiscard]] ClassPredictor predictor_from_all_gold() const {
    const ClassPredictor of_model = ClassPredictor::at(model_, axes_.centre);
    Matrix scatter = 0 * of_model.covariance;
    double freedom = 0;
    for (int i = 0; i < count_of(keys_); ++i) {
      if (const std::optional<GoldRows> gold = gold_of(i)) {
        scatter += gold->scatter(of_model);
        freedom += gold->freedom();
      }
    }
    return of_model.updated(scatter, freedom);
  }

  [[nodiscard]] GoldEstimate on_axes(const GoldEstimate& seen) const {
    return {.shares = axes_.from_shares * (seen.shares - axes_.centre),
            .covariance = sandwich(axes_.from_shares, seen.covariance)};
  }

  [[nodiscard]] Vector by_scores(int i) const {
    const SampleSums& sums = evidence_.sums(keys_[i].number);
    return axes_.from_scores * (sums.scores.head(model_.class_means().rows()) / sums.weight -
                                model_.class_means() * axes_.centre);
  }

  /// The level holds the labelled set's error at the centre. What it adds elsewhere is noise.
  [[nodiscard]] Vector labelling_beyond_level(const SampleEstimate& estimate) const {
    return (estimate.shares() - axes_.centre).cwiseAbs2().cwiseQuotient(model_.class_sizes());
  }

  /// A small sample says little of its own shares, and so of its own noise.
  [[nodiscard]] Matrix noise_of_scores(const SampleEstimate& estimate) const {
    const Vector likely = clip(estimate.effective_size() * estimate.shares() + 50 * axes_.centre);
    return sandwich(axes_.from_scores, model_.covariance(likely / estimate.effective_size() +
                                                         labelling_beyond_level(estimate)));
  }

  // All samples have the noise of the centre here. Weights that followed the estimates would bias
  // the level.
  void add_step(int i, const SampleEstimate& estimate, std::optional<double> gap,
                const ShiftBelief& common) {
    const Index count = count_of(data_);
    const Vector scored = by_scores(i);
    const double sampling = 1 / estimate.effective_size();
    const double noise = sampling + labelling_beyond_level(estimate).sum();
    const double drift = (estimate.belief.value_or(common).drift_variance + kSlightDrift) /
                         (common.drift_variance + kSlightDrift);
    GoldEstimate seen{.shares = Vector::Zero(count),
                      .covariance = kUnobserved * Matrix::Identity(count, count)};
    if (const std::optional<GoldRows> gold = gold_of(i)) seen = on_axes(gold->estimate(predictor_));
    for (Index axis = 0; axis < count; ++axis)
      data_[axis].steps.push_back(
          {.gap = gap,
           .observed = {seen.shares[axis], scored[axis]},
           .noise = {seen.covariance(axis, axis), noise * axes_.blurs[axis]},
           .sampling = sampling,
           .drift = drift});
  }

  /// The part of the way to the level that the sample's reading is moved, at most.
  [[nodiscard]] double shrinkage(int i) const {
    double most = 0;
    for (int axis = 0; const AxisData& own : data_) {
      const double noise = own.steps[i].noise[1];
      most = std::max(most,
                      noise / (noise + own.deviation(own.steps[i], variations_[axis++].own)(1, 1)));
    }
    return most;
  }

  /// The sample's shares given its level and its readings, averaged over the level's error.
  [[nodiscard]] Hypothesis updated(int i, const Readings& readings, double scale) const {
    const Index count = count_of(data_);
    Vector level(2 * count);
    Matrix level_root = Matrix::Zero(2 * count, 2 * count);
    Matrix deviation = level_root;
    for (Index axis = 0; axis < count; ++axis) {
      const std::array pair{axis, count + axis};
      level(pair) = levels_[axis][i].mean;
      level_root(pair, Eigen::seqN(2 * axis, 2)) = levels_[axis][i].root;
      deviation(pair, pair) =
          data_[axis].deviation(data_[axis].steps[i], variations_[axis].own, scale);
    }
    const Vector surprise = readings.values - level;
    const Matrix total = deviation + readings.noise;
    const Matrix gain = product(deviation.topRows(count), innovation_of(surprise, total).precision);
    const Matrix loadings =
        product(axes_.to_shares, product(Matrix::Identity(count, 2 * count) - gain, level_root));
    return {
        .log_chance = innovation_of(surprise, total + gram(level_root.transpose())).log_evidence,
        .posterior = {
            .mean = axes_.centre + axes_.to_shares * (level.head(count) + gain * surprise),
            .covariance = sandwich(axes_.to_shares, product(gain, readings.noise.leftCols(count))) +
                          gram(loadings.transpose()),
            .loadings = loadings}};
  }

  const std::vector<SampleKey>& keys_;
  const Evidence& evidence_;
  const ScoreModel& model_;
  bool has_gold_;
  ShareAxes axes_;
  ClassPredictor predictor_;
  std::vector<AxisData> data_;  ///< These three go by axis.
  std::vector<Variation> variations_;
  std::vector<std::vector<SmoothedLevel>> levels_;
};

}  // namespace

SharedErrors pool_samples(Samples& samples, const std::vector<SampleKey>& keys,
                          const Evidence& evidence, const ScoreModel& model, bool in_time) {
  Pool pool(samples, keys, evidence, model, in_time);
  for (int i = 0; SampleEstimate & sample : samples) pool.revise_sample(i++, sample);
  return std::move(pool).shared_errors();
}

}  // namespace ordq
