#include "classify/class_moments.hpp"

#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"

namespace ordq {

ClassMoments class_moments(const Matrix& rows, const std::vector<Items>& members,
                           const std::vector<double>& weights) {
  constexpr double kPriorItems = 5;
  ClassMoments moments{.means = Matrix(count_of(members), rows.cols()),
                       .variances = Matrix(count_of(members), rows.cols())};
  for (Index label = 0; const Items& items : members) {
    const Matrix own = rows(items, Eigen::all);
    const Vector own_weights = vector_of(pick(weights, items));
    if (weights.empty()) {
      moments.means.row(label) = own.colwise().mean();
    } else {
      moments.means.row(label) = own_weights.transpose() * own / own_weights.sum();
    }
    const Matrix squares = (own.rowwise() - moments.means.row(label)).colwise().squaredNorm();
    moments.variances.row(label++) =
        (squares.array() + kPriorItems) / (count_of(items) - 1 + kPriorItems);
  }
  return moments;
}

Matrix within_class_whitening(const Matrix& rows, const std::vector<Items>& members) {
  constexpr double kLeastVariance = 0.02;  // As a share of a column's whole variance.
  double items = 0;
  for (const Items& own : members) items += count_of(own);
  Matrix within = Matrix::Zero(rows.cols(), rows.cols());
  Matrix means(count_of(members), rows.cols());
  Vector weights(count_of(members));
  for (Index label = 0; const Items& own : members) {
    // A sample may consist of rare classes, so the weights lie between natural and equal ones.
    weights[label] = (count_of(own) / items + 1.0 / count_of(members)) / 2;
    const Matrix own_rows = rows(own, Eigen::all);
    means.row(label) = own_rows.colwise().mean();
    within += weights[label] / count_of(own) * gram(own_rows.rowwise() - means.row(label));
    ++label;
  }
  const Matrix gaps = means.rowwise() - weights.transpose() * means;
  const Vector variances = within.diagonal() + gaps.cwiseAbs2().transpose() * weights;
  const Vector scales = (variances.array() > 1e-12).select(variances.array().rsqrt(), 0);
  return scales.asDiagonal() *
         whitening_of(scales.asDiagonal() * within * scales.asDiagonal(), kLeastVariance);
}

}  // namespace ordq
