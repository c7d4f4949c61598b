#include "infer/joint/gold.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/decompositions.hpp"
#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

/// Each row's one-hot class, and then its scores.
Matrix classes_and_scores(const Evidence::GoldPart& part, Index classes) {
  return side_by_side(
      one_hot_labels({.labels = part.labels, .label_count = static_cast<int>(classes)}),
      part.scores);
}

/// The covariance of y and g, end to end, in a population with these shares.
Matrix joint_covariance(const ScoreModel& model, const Vector& shares) {
  const Matrix identity = Matrix::Identity(shares.size(), shares.size());
  Matrix joint = sandwich(side_by_side(identity, model.class_means().transpose()).transpose(),
                          multinomial_covariance(shares));
  const Index scores = model.class_means().rows();
  joint.bottomRightCorner(scores, scores) += model.covariance(shares);
  return joint;
}

/// Of y - `slopes` g, from that of y and g.
Matrix of_residual(const Matrix& joint, const Matrix& slopes) {
  return sandwich(side_by_side(Matrix::Identity(slopes.rows(), slopes.rows()), -slopes), joint);
}

}  // namespace

ClassPredictor ClassPredictor::at(const ScoreModel& model, const Vector& shares) {
  const Matrix joint = joint_covariance(model, shares);
  const Index scores = model.class_means().rows();
  const Matrix slopes =
      product(joint.topRightCorner(shares.size(), scores),
              gram(Cholesky(joint.bottomRightCorner(scores, scores)).inverse_factor()));
  return {.slopes = slopes, .residual_covariance = of_residual(joint, slopes)};
}

ClassPredictor ClassPredictor::tuned(const ScoreModel& model, const Vector& shares,
                                     const std::vector<std::optional<GoldRows>>& gold,
                                     double prior_rows) {
  Matrix scatter = prior_rows * joint_covariance(model, shares);
  double freedom = prior_rows;
  for (const std::optional<GoldRows>& rows : gold) {
    if (!rows) continue;
    scatter += rows->scatter();
    freedom += rows->size() - 1;
  }
  Matrix slopes = at(model, shares).slopes;
  const Index scores = slopes.cols();
  const double covariance =
      scatter.topRightCorner(shares.size(), scores).cwiseProduct(slopes).sum();
  const double variance = sandwich(slopes, scatter.bottomRightCorner(scores, scores)).trace();
  slopes *= covariance > 0 ? covariance / variance : 0;
  return {.slopes = slopes,
          .residual_covariance =
              (of_residual(scatter, slopes) + unseen_errors(shares.size())) / freedom};
}

Matrix unseen_errors(Index classes) {
  return static_cast<double>(classes) / 2 * multinomial_covariance(uniform_shares(classes));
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
  constexpr double kRoundingError = 1e-14;  // A sample that is all labelled keeps a variance.
  noise_ = std::max(1 - part, kRoundingError) / std::min(size_, part * sums.effective_size());
  part_of_weight_ = weight / sums.weight;
}

Matrix GoldRows::residual_scatter(const ClassPredictor& predictor) const {
  return of_residual(scatter_, predictor.slopes);
}

}  // namespace ordq
