#pragma once

#include "classify/linear/curvature.hpp"
#include "numeric/lbfgs.hpp"

namespace ordq {

/// Logistic regression: a row per output, with the weights of the features and then the intercept.
Matrix fit_softmax(const TrainingSet& set, Vector class_weights, double c);

/// The objective of logistic regression, divided by C:
///   sum_i weight_i (-ln s_{y_i}(x_i)) + sum(W^2) / (2 C), with free intercepts.
/// There is an output per class, but two classes have one, that of class 1.
///
/// The preconditioner is the Hessian's diagonal block for each output. It absorbs the scales and
/// correlations of the features, and the rarity of classes.
class SoftmaxLoss final : public PreconditionedObjective {
 public:
  SoftmaxLoss(const TrainingSet& set, Vector class_weights);

  [[nodiscard]] const Design& design() const { return design_; }
  void set_c(double c);
  /// The best point that ignores the features.
  [[nodiscard]] Vector start() const;
  /// A row per output: the weights of the features, then the intercept.
  [[nodiscard]] Matrix coefficients(const Vector& x) const {
    return design_.coefficients(weights_in(x));
  }

  double evaluate(const Vector& x, Vector& gradient) override;
  int update_curvature() override;
  [[nodiscard]] Vector precondition(const Vector& vector) const override;

 private:
  /// A point is a matrix with a row for each column of the design, and a column per output.
  [[nodiscard]] Matrix weights_in(const Vector& x) const {
    return Eigen::Map<const Matrix>(x.data(), design_.columns(), outputs_);
  }
  /// Turns the linear outputs of the items from `first` on into the loss's derivatives by them.
  double loss_of_block(Index first, Matrix& outputs);

  Labels labels_;
  Vector class_weights_;
  Index outputs_;
  Design design_;
  Vector penalty_;     ///< For each column of the design.
  Matrix curvatures_;  ///< Items x outputs: weight s (1 - s) at the last point.
  OutputCurvatures blocks_;
};

}  // namespace ordq
