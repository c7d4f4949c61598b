#include "classify/linear/ridge.hpp"

#include "classify/linear/score_loss.hpp"

namespace ordq {
namespace {

class SquaredLoss final : public ScoreLoss {
 public:
  using ScoreLoss::ScoreLoss;

 private:
  Term term(Index /*item*/, int label, double weight, double score) override {
    const double excess = score - label;
    return {.value = weight * excess * excess / 2, .slope = weight * excess, .curvature = weight};
  }
};

}  // namespace

Matrix fit_ridge(const TrainingSet& set, const Vector& class_weights, double alpha) {
  SquaredLoss loss(set, class_weights, alpha);
  return loss.coefficients(minimise_lbfgs(loss, Vector::Zero(loss.size())));
}

}  // namespace ordq
