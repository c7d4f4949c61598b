#include "classify/linear/score_loss.hpp"

#include <algorithm>

namespace ordq {

ScoreLoss::ScoreLoss(const TrainingSet& set, Vector class_weights, double penalty)
    : design_(set.features, set.items),
      labels_(set.strata.labels),
      class_weights_(std::move(class_weights)),
      penalties_(Vector::Constant(design_.columns(), penalty)),
      curvatures_(design_.rows()) {
  penalties_[design_.intercept()] = 0;
}

double ScoreLoss::evaluate(const Vector& x, Vector& gradient) {
  const Matrix weights = x.head(size());
  Matrix slopes = penalties_.cwiseProduct(x.head(size()));
  double value = slopes.col(0).dot(x.head(size())) / 2;
  Matrix scores;
  for (Index first = 0; first < design_.rows(); first += design_.block_rows()) {
    scores.setZero(std::min(design_.block_rows(), design_.rows() - first), 1);
    design_.apply(first, weights, scores);
    for (Index i = 0, item = first; i < scores.rows(); ++i, ++item) {
      const Term own = term(item, labels_[item], class_weights_[labels_[item]], scores(i, 0));
      value += own.value;
      scores(i, 0) = own.slope;
      curvatures_[item] = own.curvature;
    }
    design_.apply_transposed(first, scores, slopes);
  }
  gradient.resize(x.size());
  gradient.head(size()) = slopes.col(0);
  return value;
}

int ScoreLoss::update_curvature() {
  // The intercept gets a floor too, as at some points no item has a curvature.
  preconditioner_ = Curvature::of(
      design_, curvatures_,
      Vector::Constant(size(), std::min(penalties_.maxCoeff(), 1e-3)).cwiseMax(penalties_));
  return Curvature::steps_per_update(design_, 1);
}

Vector ScoreLoss::precondition(const Vector& vector) const {
  Vector result = vector;
  result.head(size()) = preconditioner_->solve(vector.head(size()));
  return result;
}

}  // namespace ordq
