#pragma once

#include "classify/classifier.hpp"
#include "numeric/decompositions.hpp"
#include "numeric/lbfgs.hpp"

namespace ordq {

/// Turns each row of linear outputs into posteriors.
void softmax_rows(Matrix& outputs);

/// The objective of logistic regression, divided by C:
///   sum_i weight_i (-ln s_{y_i}(x_i)) + sum(W^2) / (2 C), with free intercepts.
/// There is an output per class, but two classes have one, that of class 1.
///
/// The preconditioner is the Hessian's diagonal block for each output, estimated from a subset of
/// the items. It absorbs the scales and correlations of the features, and the rarity of classes.
class SoftmaxLoss final : public PreconditionedObjective {
 public:
  SoftmaxLoss(const TrainingSet& set, Vector class_weights, double c);

  /// The best point that ignores the features.
  [[nodiscard]] Vector start() const;
  /// A row per output: the weights of the features, then the intercept.
  [[nodiscard]] Matrix coefficients(const Vector& x) const;

  double evaluate(const Vector& x, Vector& gradient) override;
  int update_curvature() override;
  [[nodiscard]] Vector precondition(const Vector& vector) const override;

 private:
  /// Turns the linear outputs of the items from `first` on into the loss's derivatives by them.
  double loss_of_block(Index first, Matrix& outputs);
  [[nodiscard]] Matrix hessian_block(const Vector& curvature, Index budget) const;

  Labels labels_;
  Vector class_weights_;
  Index outputs_;
  Index width_;
  Eigen::RowVectorXd means_;
  Matrix design_;      ///< Centred features, then a 1, then padding.
  Vector leverage_;    ///< How far out each item lies.
  Vector penalty_;     ///< For each column of the design.
  Matrix curvatures_;  ///< Items x outputs: weight s (1 - s) at the last point.
  std::vector<Cholesky> blocks_;
  Matrix diagonals_;  ///< In place of the blocks, where those would be too large.
};

}  // namespace ordq
