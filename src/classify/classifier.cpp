#include "classify/classifier.hpp"

#include "classify/logistic.hpp"
#include "classify/tree.hpp"

namespace ordq {

const std::vector<ClassifierKind>& all_classifiers() {
  static const std::vector<ClassifierKind> kinds{logistic_regression(), decision_tree()};
  return kinds;
}

Scores scores_from(Matrix posteriors) {
  Labels labels(posteriors.rows());
  for (Index item = 0; item < posteriors.rows(); ++item)
    posteriors.row(item).maxCoeff(&labels[item]);
  const int classes = static_cast<int>(posteriors.cols());
  return {.posteriors = std::move(posteriors), .labels = std::move(labels), .label_count = classes};
}

Param class_weight_param() {
  return choice_param("class_weight", {"none", "balanced"},
                      "`balanced` gives every class the same total weight");
}

Vector class_weights(const Strata& strata, const Params& params) {
  if (params.word("class_weight") == "none") return Vector::Ones(strata.classes);
  const Vector sizes = as_vector(strata.sizes());
  const auto present = static_cast<double>((sizes.array() > 0).count());
  return sizes.sum() / present * sizes.cwiseMax(1).cwiseInverse();
}

}  // namespace ordq
