#include "classify/classifier.hpp"

namespace ordq {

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
