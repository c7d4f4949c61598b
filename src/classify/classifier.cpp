#include "classify/classifier.hpp"

namespace ordq {

TrainingSet TrainingSet::against_rest(int label) const {
  TrainingSet binary = *this;
  binary.strata.classes = 2;
  for (int& side : binary.strata.labels) side = side == label ? 1 : 0;
  return binary;
}

Vector TrainingSet::means() const {
  Vector sum = Vector::Zero(features.values().cols());
  for (const int item : items) sum += features.values().row(item);
  return sum / count_of(items);
}

Vector TrainingSet::variances() const {
  const Matrix& values = features.values();
  const Vector mean = means();
  Vector squares = Vector::Zero(values.cols());
  for (const int item : items) squares += (values.row(item).transpose() - mean).cwiseAbs2();
  return squares / count_of(items);
}

Param class_weight_param() {
  return choice_param("class_weight", {"none", "balanced"},
                      "`balanced` gives every class the same total weight");
}

Vector balancing_weights(const Strata& strata) {
  const Vector sizes = as_vector(strata.sizes());
  const auto present = static_cast<double>((sizes.array() > 0).count());
  return sizes.sum() / present * sizes.cwiseMax(1).cwiseInverse();
}

Vector class_weights(const Strata& strata, const Params& params) {
  return params.word("class_weight") == "none" ? Vector::Ones(strata.classes)
                                               : balancing_weights(strata);
}

Scores scores_from(Matrix posteriors) {
  Labels labels(posteriors.rows());
  for (Index item = 0; item < posteriors.rows(); ++item)
    posteriors.row(item).maxCoeff(&labels[item]);
  const int classes = static_cast<int>(posteriors.cols());
  return {.posteriors = std::move(posteriors), .labels = std::move(labels), .label_count = classes};
}

Matrix one_hot_labels(const Scores& scores) {
  Matrix rows = Matrix::Zero(count_of(scores.labels), scores.label_count);
  for (Index item = 0; const int label : scores.labels) rows(item++, label) = 1;
  return rows;
}

void require_finite(const Scores& scores) {
  if (!scores.posteriors.allFinite())
    throw std::runtime_error("the classifier's posteriors are not finite");
}

Param data_weight_param() {
  return real_param("C", 1, kPositive, "inverse of the regularisation strength");
}

Param penalty_param() { return real_param("alpha", 1, kPositive, "weight of the penalty"); }

}  // namespace ordq
