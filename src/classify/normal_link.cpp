#include "classify/normal_link.hpp"

#include "numeric/decompositions.hpp"

namespace ordq {

Matrix fit_normal_link(const Vector& scores, const Strata& strata, Index degree) {
  constexpr double kLeastVariance = 1e-4;  // The score is in classes.
  const Vector sizes = as_vector(strata.sizes());
  Vector means = Vector::Zero(strata.classes);
  for (Index i = 0; const int label : strata.labels) means[label] += scores[i++] / sizes[label];
  if (degree + 1 < strata.classes) means = polynomial_projection(strata.classes, degree) * means;
  const Vector weights = sizes(strata.labels).cwiseSqrt().cwiseInverse();
  const double variance = std::max(
      kLeastVariance, weights.dot((scores - means(strata.labels)).cwiseAbs2()) / weights.sum());
  Matrix link(strata.classes, 2);
  link << means / variance, -means.cwiseAbs2() / (2 * variance);
  return link;
}

Matrix apply_link(const Matrix& link, const Vector& scores) {
  return scores.lazyProduct(link.col(0).transpose()).rowwise() + link.col(1).transpose();
}

}  // namespace ordq
