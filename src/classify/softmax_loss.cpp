#include "classify/softmax_loss.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/kernels.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

constexpr Index kBlockItems = 64;  // Their rows stay in the cache from one product to the next.
constexpr Index kMostBlockEntries = 16'000'000;
constexpr Index kMostBlockWidth = 1500;

void subtract_row_maxima(Matrix& outputs) {
  for (Index i = 0; i < outputs.rows(); ++i) {
    outputs.row(i).array() -= outputs.row(i).maxCoeff();
  }
}

}  // namespace

void softmax_rows(Matrix& outputs) {
  subtract_row_maxima(outputs);
  kernels::exponentiate(span_of(outputs));
  for (Index i = 0; i < outputs.rows(); ++i) outputs.row(i) *= 1 / outputs.row(i).sum();
}

SoftmaxLoss::SoftmaxLoss(const TrainingSet& set, Vector class_weights, double c)
    : labels_(set.strata.labels),
      class_weights_(std::move(class_weights)),
      outputs_(set.strata.classes == 2 ? 1 : set.strata.classes),
      width_(set.features.width()),
      means_(Eigen::RowVectorXd::Zero(width_)),
      design_(count_of(set.items), padded_width(width_ + 1)),
      leverage_(design_.rows()),
      penalty_(Vector::Constant(design_.cols(), 1 / c)),
      curvatures_(design_.rows(), outputs_) {
  penalty_[width_] = 0;
  for (const int item : set.items) means_ += set.features.values().row(item);
  means_ /= count_of(set.items);
  Eigen::RowVectorXd squares = Eigen::RowVectorXd::Zero(design_.cols());
  for (Index i = 0; i < design_.rows(); ++i) {
    design_.row(i).head(width_) = set.features.values().row(set.items[i]) - means_;
    design_.row(i).tail(design_.cols() - width_).setZero();
    design_(i, width_) = 1;
    squares += design_.row(i).cwiseAbs2();
  }
  const Eigen::RowVectorXd scales = squares.cwiseMax(1e-100).cwiseInverse();
  for (Index i = 0; i < design_.rows(); ++i) leverage_[i] = design_.row(i).cwiseAbs2().dot(scales);
}

Vector SoftmaxLoss::start() const {
  const Vector sizes = as_vector(class_sizes(labels_, count_of(class_weights_)));
  const Vector logs = sizes.cwiseProduct(class_weights_).array().log();
  Matrix x = Matrix::Zero(outputs_, design_.cols());
  x.col(width_) = logs.tail(outputs_).array() - (outputs_ == 1 ? logs[0] : logs.mean());
  return x.reshaped<Eigen::RowMajor>();
}

Matrix SoftmaxLoss::coefficients(const Vector& x) const {
  Matrix rows = Eigen::Map<const Matrix>(x.data(), outputs_, design_.cols()).leftCols(width_ + 1);
  for (Index k = 0; k < outputs_; ++k) rows(k, width_) -= rows.row(k).head(width_).dot(means_);
  return rows;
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
  const Matrix weights = Eigen::Map<const Matrix>(x.data(), outputs_, design_.cols());
  Matrix columns = Matrix::Zero(design_.cols(), padded_width(outputs_));
  columns.leftCols(outputs_) = weights.transpose();
  Matrix slopes = weights * penalty_.asDiagonal();
  double value = slopes.cwiseProduct(weights).sum() / 2;
  Matrix outputs;
  for (Index first = 0; first < design_.rows(); first += kBlockItems) {
    const auto rows = design_.middleRows(first, std::min(kBlockItems, design_.rows() - first));
    outputs.setZero(rows.rows(), columns.cols());
    add_product(rows, columns, outputs);
    value += loss_of_block(first, outputs);
    add_transposed_product(outputs.leftCols(outputs_), rows, slopes);
  }
  gradient = slopes.reshaped<Eigen::RowMajor>();
  return value;
}

// Systematic sampling of about `budget` items, each with a chance in proportion to its part in the
// Hessian and with the inverse of that chance as its weight.
Matrix SoftmaxLoss::hessian_block(const Vector& curvature, Index budget) const {
  Vector chances = curvature.cwiseProduct(leverage_);
  chances *= static_cast<double>(budget) / std::max(chances.sum(), 1e-100);
  if (budget >= design_.rows()) chances.setOnes();
  Matrix rows(std::min(budget + 1, design_.rows()), design_.cols());
  Index taken = 0;
  double credit = 0.5;
  for (Index i = 0; i < design_.rows() && taken < rows.rows(); ++i) {
    const double chance = std::min(chances[i], 1.0);
    credit += chance;
    if (credit < 1) continue;
    credit -= 1;
    rows.row(taken++) = design_.row(i) * std::sqrt(curvature[i] / chance);
  }
  rows.conservativeResize(taken, Eigen::NoChange);
  Matrix block = gram(rows);
  block.diagonal() += penalty_;
  block(width_, width_) += 1e-8;
  return block;
}

int SoftmaxLoss::update_curvature() {
  const Index size = design_.cols();
  if (size > kMostBlockWidth || outputs_ * size * size > kMostBlockEntries) {
    diagonals_ = (penalty_.array() + 1e-8).matrix().transpose().replicate(outputs_, 1);
    for (Index i = 0; i < design_.rows(); ++i) {
      const Matrix squares = design_.row(i).cwiseAbs2();
      add_transposed_product(curvatures_.row(i), squares, diagonals_);
    }
    return 20;
  }
  const Index budget = std::min(std::max<Index>(8 * size, 1000), design_.rows());
  blocks_.clear();
  for (Index k = 0; k < outputs_; ++k)
    blocks_.emplace_back(hessian_block(curvatures_.col(k), budget));
  // Spends about as much on the iterations in between as on this update.
  const Index update_cost = outputs_ * size * (budget + 2 * size);
  const Index iteration_cost = 4 * design_.rows() * (outputs_ + 4);
  return static_cast<int>(std::max<Index>(4, update_cost / iteration_cost));
}

Vector SoftmaxLoss::precondition(const Vector& vector) const {
  Matrix rows = Eigen::Map<const Matrix>(vector.data(), outputs_, design_.cols());
  if (blocks_.empty()) rows = rows.cwiseQuotient(diagonals_);
  for (int k = 0; k < count_of(blocks_); ++k) rows.row(k) = blocks_[k].solve(rows.row(k));
  // Adding one vector to all outputs changes no posterior, so at the optimum they sum to 0.
  if (outputs_ > 1) rows.rowwise() -= rows.colwise().mean().eval();
  return rows.reshaped<Eigen::RowMajor>();
}

}  // namespace ordq
