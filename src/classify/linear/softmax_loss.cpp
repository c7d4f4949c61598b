#include "classify/linear/softmax_loss.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/kernels.hpp"
#include "numeric/products.hpp"
#include "numeric/softmax.hpp"

namespace ordq {

// Among many dense features a weak penalty lets rare ones separate classes, and the loss is then
// far from quadratic. Warm starts along a fixed path of C get near the optimum in far fewer steps.
// Without rare features a short path suffices.
Matrix fit_softmax(const TrainingSet& set, Vector class_weights, double c) {
  constexpr Index kFewFeatures = 32;
  constexpr double kRoughTolerance = 1e-3;
  SoftmaxLoss loss(set, std::move(class_weights));
  Vector x = loss.start();
  const int stride = loss.design().has_rare_features() ? 1 : 4;
  for (int rung = -4; rung <= 12 && set.features.values().cols() > kFewFeatures; rung += stride) {
    const double lower_c = std::pow(10, rung / 2.0);
    if (1.5 * lower_c > c) break;
    loss.set_c(lower_c);
    x = minimise_lbfgs(loss, std::move(x), kRoughTolerance);
  }
  loss.set_c(c);
  // With a diagonal preconditioner the last digits converge slowly, and do not affect the
  // posteriors.
  return loss.coefficients(
      minimise_lbfgs(loss, std::move(x), set.features.sparse().width > 0 ? 1e-10 : 1e-12));
}

SoftmaxLoss::SoftmaxLoss(const TrainingSet& set, Vector class_weights)
    : labels_(set.strata.labels),
      class_weights_(std::move(class_weights)),
      outputs_(set.strata.classes == 2 ? 1 : set.strata.classes),
      design_(set.features, set.items),
      curvatures_(design_.rows(), outputs_) {}

void SoftmaxLoss::set_c(double c) {
  penalty_.setConstant(design_.columns(), 1 / c);
  penalty_[design_.intercept()] = 0;
}

Vector SoftmaxLoss::start() const {
  const Vector sizes = as_vector(class_sizes(labels_, count_of(class_weights_)));
  const Vector logs = sizes.cwiseProduct(class_weights_).array().log();
  Vector x = Vector::Zero(design_.columns() * outputs_);
  x.segment(design_.intercept() * outputs_, outputs_) =
      logs.tail(outputs_).array() - (outputs_ == 1 ? logs[0] : logs.mean());
  return x;
}

double SoftmaxLoss::loss_of_block(Index first, Matrix& outputs) {
  const Index count = outputs.rows();
  const Index classes = class_weights_.size();
  Matrix odds = Matrix::Zero(count, classes);
  odds.rightCols(outputs_) = outputs.leftCols(outputs_);
  subtract_row_maxima(odds);
  double loss = 0;
  for (Index i = 0; i < count; ++i) {
    loss -= class_weights_[labels_[first + i]] * odds(i, labels_[first + i]);
  }
  kernels::exponentiate(span_of(odds));
  for (Index i = 0; i < count; ++i) {
    const int label = labels_[first + i];
    const double weight = class_weights_[label];
    const double sum = odds.row(i).sum();
    const double scale = 1 / sum;
    loss += weight * std::log(sum);
    for (Index k = 0, j = classes - outputs_; k < outputs_; ++k, ++j) {
      const double posterior = odds(i, j) * scale;
      outputs(i, k) = weight * (posterior - (j == label ? 1 : 0));
      curvatures_(first + i, k) = weight * posterior * (1 - posterior);
    }
  }
  return loss;
}

double SoftmaxLoss::evaluate(const Vector& x, Vector& gradient) {
  blocks_.count_step();
  Matrix weights = Matrix::Zero(design_.columns(), padded_width(outputs_));
  weights.leftCols(outputs_) = weights_in(x);
  Matrix slopes = penalty_.asDiagonal() * weights;
  double value = slopes.cwiseProduct(weights).sum() / 2;
  Matrix outputs;
  for (Index first = 0; first < design_.rows(); first += design_.block_rows()) {
    outputs.setZero(std::min(design_.block_rows(), design_.rows() - first), weights.cols());
    design_.apply(first, weights, outputs);
    value += loss_of_block(first, outputs);
    design_.apply_transposed(first, outputs, slopes);
  }
  gradient = slopes.leftCols(outputs_).reshaped<Eigen::RowMajor>();
  return value;
}

int SoftmaxLoss::update_curvature() {
  Vector floor = penalty_;
  floor[design_.intercept()] = 1e-8;
  return blocks_.update(design_, curvatures_, floor);
}

Vector SoftmaxLoss::precondition(const Vector& vector) const {
  Matrix weights = weights_in(vector);
  for (Index k = 0; k < outputs_; ++k) weights.col(k) = blocks_[k].solve(weights.col(k));
  // Adding one vector to all outputs changes no posterior, so at the optimum they sum to 0.
  if (outputs_ > 1) weights.colwise() -= weights.rowwise().mean().eval();
  return weights.reshaped<Eigen::RowMajor>();
}

}  // namespace ordq
