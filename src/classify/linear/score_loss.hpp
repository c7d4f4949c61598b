#pragma once

#include "classify/linear/curvature.hpp"
#include "numeric/lbfgs.hpp"

namespace ordq {

/// sum_i loss_i(w.x_i + b) + penalty |w|^2 / 2: the objective of a linear model with one score.
/// A point has an entry for each column of the design; a subclass may append its own.
class ScoreLoss : public PreconditionedObjective {
 public:
  ScoreLoss(const TrainingSet& set, Vector class_weights, double penalty);

  [[nodiscard]] Index size() const { return design_.columns(); }
  /// One row: the weights of the features, then the intercept.
  [[nodiscard]] Matrix coefficients(const Vector& x) const {
    return design_.coefficients(x.head(size()));
  }

  double evaluate(const Vector& x, Vector& gradient) override;
  int update_curvature() override;
  [[nodiscard]] Vector precondition(const Vector& vector) const override;

 protected:
  struct Term {
    double value = 0;
    double slope = 0;  ///< By the score, as is the curvature.
    double curvature = 0;
  };
  /// `evaluate` calls it once for each item.
  virtual Term term(Index item, int label, double weight, double score) = 0;

  [[nodiscard]] const Design& design() const { return design_; }

 private:
  Design design_;
  Labels labels_;
  Vector class_weights_;
  Vector penalties_;
  Vector curvatures_;
  std::optional<Curvature> preconditioner_;
};

}  // namespace ordq
