#include "quantify/bayes/normal_update.hpp"

#include <cmath>

#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq::bayes {

NormalUpdate::NormalUpdate(const Matrix& precision, const Vector& centre, const Vector& a)
    : centre_(centre) {
  // R R' = diag a - aa'.
  const Matrix root = Matrix(a.cwiseSqrt().asDiagonal()) - a * a.cwiseSqrt().transpose();
  const Eigensystem system = eigensystem_of(product(root.transpose(), product(precision, root)));
  axes_ = product(root, system.vectors);
  precisions_ = system.values.cwiseMax(0);
  slopes_ = -axes_.transpose() * (precision * centre);
}

double NormalUpdate::log_evidence(double spread, double inflation) const {
  const double least_precision = std::max(1e-7, 1e-12 * precisions_.maxCoeff());
  double sum = 0;
  for (Index axis = 0; axis < precisions_.size(); ++axis) {
    if (precisions_[axis] < least_precision) continue;  // The likelihood is flat along it.
    const double variance = inflation + spread * precisions_[axis];
    sum -= (slopes_[axis] * slopes_[axis] / precisions_[axis] / variance + std::log(variance)) / 2;
  }
  return sum;
}

NormalShares NormalUpdate::posterior(double spread, double inflation) const {
  const Vector gains = (precisions_.array() + inflation / spread).inverse();
  return {.mean = clip(centre_ + axes_ * gains.cwiseProduct(slopes_)),
          .variances = inflation * axes_.cwiseAbs2() * gains};
}

Vector NormalUpdate::axis_variances(double spread, double inflation) const {
  return inflation / (precisions_.array() + inflation / spread);
}

Matrix NormalUpdate::covariance(const Vector& axis_variances) const {
  return gram(axis_variances.cwiseSqrt().asDiagonal() * axes_.transpose());
}

}  // namespace ordq::bayes
