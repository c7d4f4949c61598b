#include "infer/joint/gold.hpp"

#include <algorithm>
#include <cmath>

#include "infer/joint/revision.hpp"
#include "numeric/decompositions.hpp"
#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

/// What a predictor's covariance is worth beside new gold rows.
constexpr double kPriorRows = 20;

/// Each row's one-hot class, and then its scores.
Matrix classes_and_scores(const Evidence::GoldPart& part, Index classes) {
  return side_by_side(
      one_hot_labels({.labels = part.labels, .label_count = static_cast<int>(classes)}),
      part.scores);
}

/// The method's estimate may be further off than it says, by the variance of a mean of 1 / s items.
/// The more gold rows there are, the less its claim counts against them.
std::vector<std::pair<double, double>> drifts_and_chances(double gold_rows) {
  constexpr std::array kDrifts{0.01, 0.04, 0.16, 0.64};
  const double doubt = 0.7 * gold_rows / (gold_rows + 30);
  std::vector<std::pair<double, double>> all{{0, 1 - doubt}};
  for (const double drift : kDrifts) all.emplace_back(drift, doubt / kDrifts.size());
  return all;
}

}  // namespace

ClassPredictor ClassPredictor::at(const ScoreModel& model, const Vector& shares) {
  const Matrix of_classes = multinomial_covariance(shares);
  const Matrix cross = product(model.class_means(), of_classes);
  const Matrix of_scores = model.covariance(shares) + sandwich(model.class_means(), of_classes);
  const Matrix slopes = product(cross.transpose(), gram(Cholesky(of_scores).inverse_factor()));
  Matrix covariance = product(slopes, cross).replicate(2, 2);
  covariance.topLeftCorner(shares.size(), shares.size()) = of_classes;
  return {.slopes = slopes, .covariance = covariance};
}

ClassPredictor ClassPredictor::updated(const Matrix& scatter, double freedom) const {
  return {.slopes = slopes,
          .covariance = (kPriorRows * covariance + scatter) / (kPriorRows + freedom)};
}

GoldRows::GoldRows(const Evidence& evidence, int sample, Index classes) : classes_(classes) {
  const SampleSums& sums = evidence.sums(sample);
  const Index scores = evidence.layout().scores;
  const Index width = classes + scores;
  double weight = 0;
  double squared_weight = 0;
  mean_.setZero(width);
  evidence.for_each_gold_part(sample, [&](const Evidence::GoldPart& part) {
    weight += part.weights.sum();
    squared_weight += part.weights.squaredNorm();
    mean_ += classes_and_scores(part, classes).transpose() * part.weights;
  });
  mean_ /= weight;
  // The variance of a weighted mean takes the squared weights.
  size_ = weight / squared_weight * weight;
  scatter_.setZero(width, width);
  evidence.for_each_gold_part(sample, [&](const Evidence::GoldPart& part) {
    scatter_ += size_ / squared_weight *
                gram(part.weights.asDiagonal() *
                     (classes_and_scores(part, classes).rowwise() - mean_.transpose()));
  });
  score_gap_ = sums.scores.head(scores) / sums.weight - mean_.tail(scores);
  const double part = sums.gold / static_cast<double>(sums.items);
  noise_ = (1 - part) / std::min(size_, part * sums.effective_size());
  part_of_weight_ = weight / sums.weight;
}

Matrix GoldRows::scatter(const ClassPredictor& predictor) const {
  Matrix map = Matrix::Identity(2 * classes_, scatter_.cols());
  map.bottomRows(classes_) = side_by_side(Matrix::Zero(classes_, classes_), predictor.slopes);
  return sandwich(map, scatter_);
}

// The predictions get the weight that leaves the least variance, as in PPI++. So useless ones do no
// harm.
GoldEstimate GoldRows::estimate(const ClassPredictor& predictor) const {
  const Matrix& both = predictor.covariance;
  const double trust = std::clamp(both.topRightCorner(classes_, classes_).trace() /
                                      (both.bottomRightCorner(classes_, classes_).trace() + 1e-12),
                                  0.0, 1.5);
  const Matrix identity = Matrix::Identity(classes_, classes_);
  return {.shares = shares() + trust * predictor.slopes * score_gap_,
          .covariance = noise_ * sandwich(side_by_side(identity, -trust * identity), both)};
}

// As in Agresti and Coull's interval, each class gets two more errors.
GoldEstimate GoldRows::cautious_estimate(const ClassPredictor& predictor) const {
  GoldEstimate found = estimate(predictor.updated(scatter(predictor), freedom()));
  found.covariance += (noise_ * 2 / (size_ + kPriorRows) + 1e-14) * static_cast<double>(classes_) *
                      multinomial_covariance(uniform_shares(classes_));
  return found;
}

void correct_by_gold(SampleEstimate& estimate, const GoldRows& gold, const ScoreModel& model) {
  const Index classes = estimate.shares().size();
  const Vector likely = clip((gold.freedom() + 1) * gold.shares() + 10 * estimate.shares() +
                             2 * uniform_shares(classes));
  const GoldEstimate seen = gold.cautious_estimate(ClassPredictor::at(model, likely));
  const Vector surprise = seen.shares - estimate.shares();
  // Shares do not vary in their sum. A variance there makes the matrix invertible, and changes
  // nothing.
  const Matrix along_sum = Matrix::Constant(classes, classes, 1e-3);
  // Gold rows tell of their own sample, so the method's distribution must be about the rows too.
  const JointNormal method =
      estimate.distribution.for_target(Target::kRows, estimate.effective_size()).joint;
  std::vector<Hypothesis> hypotheses;
  for (const auto& [drift, chance] : drifts_and_chances(gold.freedom() + 1)) {
    const Matrix prior = method.covariance + drift * multinomial_covariance(likely);
    const auto [precision, log_evidence] =
        innovation_of(surprise, prior + seen.covariance + along_sum);
    const Matrix kept = product(seen.covariance, precision);  // What is left of the method's error.
    hypotheses.push_back({.log_chance = std::log(chance) + log_evidence,
                          .posterior = {.mean = seen.shares - kept * surprise,
                                        .covariance = product(kept, prior),
                                        .loadings = product(kept, method.loadings)}});
  }
  revise(estimate, hypotheses, gold.known());
}

}  // namespace ordq
