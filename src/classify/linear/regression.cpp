#include "classify/linear/regression.hpp"

#include <algorithm>
#include <cmath>

#include "classify/linear/score_loss.hpp"
#include "core/random.hpp"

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

/// The objective, divided by C, has a kink for each item. The method of
/// multipliers reaches its minimum through smooth problems: it rounds each kink off over a width,
/// and shifts it by the item's multiplier, which is its slope at the last minimum.
class AbsoluteLoss final : public ScoreLoss {
 public:
  AbsoluteLoss(const TrainingSet& set, const Vector& weights, double c)
      : ScoreLoss(set, weights, 1 / c),
        origin_(design().origin() / std::sqrt(c)),
        multipliers_(Vector::Zero(design().rows())),
        slopes_(multipliers_) {}

  double evaluate(const Vector& x, Vector& gradient) override {
    gap_ = 0;
    const double value = ScoreLoss::evaluate(x, gradient);
    const double intercept = origin_.dot(x);
    gradient += intercept * origin_;
    return value + intercept * intercept / 2;
  }

  /// The design's intercept is not b, so the penalty on b couples all weights; Sherman and
  /// Morrison's formula adds it to the preconditioner.
  int update_curvature() override {
    const int steps = ScoreLoss::update_curvature();
    solved_origin_ = ScoreLoss::precondition(origin_);
    return steps;
  }
  [[nodiscard]] Vector precondition(const Vector& vector) const override {
    return ScoreLoss::precondition(vector) -
           solved_origin_.dot(vector) / (1 + solved_origin_.dot(origin_)) * solved_origin_;
  }

  /// At a smooth problem's minimum, how far the true objective can be above its own.
  [[nodiscard]] double gap() const { return gap_; }
  void next_problem(double width) {
    multipliers_ = slopes_;
    width_ = width;
  }

 private:
  Term term(Index item, int label, double weight, double score) override {
    const double excess = score - label;
    const double pull = multipliers_[item] + excess / width_;
    const double slope = slopes_[item] = std::clamp(pull, -1.0, 1.0);
    gap_ += weight * (std::abs(excess) - slope * excess);
    return {.value = weight * width_ * slope * (pull - slope / 2),
            .slope = weight * slope,
            // An item away from its kink has no curvature, but gets a little, as a step may reach
            // the kink.
            .curvature = weight / width_ / std::max(1.0, pull * pull)};
  }

  Vector origin_;
  Vector solved_origin_;
  Vector multipliers_;
  Vector slopes_;
  double width_ = 1;
  double gap_ = 0;
};

Matrix by_multipliers(const TrainingSet& set, const Vector& weights, double c) {
  constexpr int kMostRounds = 300;
  constexpr double kGapPerItem = 1e-6;
  AbsoluteLoss loss(set, weights, c);
  Vector x = Vector::Zero(loss.size());
  // A narrower kink needs fewer rounds, but harder ones; so it narrows quickly only at first.
  double width = 1;
  for (int round = 0; round < kMostRounds; ++round, width *= width > 0.01 ? 0.3 : 0.8) {
    loss.next_problem(std::max(width, 1e-5));
    x = minimise_lbfgs(loss, std::move(x), 1e-10);
    if (round > 4 && loss.gap() < kGapPerItem * count_of(set.items)) return loss.coefficients(x);
  }
  throw std::runtime_error(
      "the optimiser did not converge; standardise the features, or penalise more");
}

/// Ho and Lin (2012): w is a sum of the items, each with a factor of at most C weight either way,
/// and the best factor of one item has a formula. This dual coordinate descent converges quickly on
/// sparse items. Nothing if it does not, as with a few columns far larger than the others.
std::optional<Matrix> by_dual_coordinates(const TrainingSet& set, const Vector& weights, double c) {
  constexpr int kMostPasses = 10'000;
  constexpr double kMeanMove = 1e-5;  // Of an item's score, in one pass.
  const Matrix& dense = set.features.values();
  const SparseRows& sparse = set.features.sparse();
  Vector w = Vector::Zero(set.features.width() + 1);
  double* sparse_w = &w[dense.cols()];
  double& b = w[w.size() - 1];
  const int count = count_of(set.items);
  Vector squares(count);
  for (int i = 0; i < count; ++i) {
    squares[i] = 1 + dense.row(set.items[i]).squaredNorm();
    sparse.for_each(set.items[i],
                    [&](int /*column*/, double value) { squares[i] += value * value; });
  }
  Vector factors = Vector::Zero(count);
  Items order = all_items(count);
  Rng rng(std::uint64_t{0});
  for (int pass = 0; pass < kMostPasses; ++pass) {
    rng.shuffle(order);
    double moved = 0;
    for (const int i : order) {
      const int item = set.items[i];
      const int label = set.strata.labels[i];
      double score = b + dense.row(item).dot(w.head(dense.cols()));
      sparse.for_each(item, [&](int column, double value) { score += sparse_w[column] * value; });
      const double most = c * weights[label];
      const double step =
          std::clamp(factors[i] + (label - score) / squares[i], -most, most) - factors[i];
      if (step == 0) continue;
      factors[i] += step;
      b += step;
      w.head(dense.cols()) += step * dense.row(item);
      sparse.for_each(item, [&](int column, double value) { sparse_w[column] += step * value; });
      moved += std::abs(step) * squares[i];
    }
    if (moved < kMeanMove * std::min(c, 1.0) * count) return w.transpose();
  }
  return std::nullopt;
}

}  // namespace

Matrix fit_ridge(const TrainingSet& set, const Vector& class_weights, double alpha) {
  SquaredLoss loss(set, class_weights, alpha);
  return loss.coefficients(minimise_lbfgs(loss, Vector::Zero(loss.size())));
}

Matrix fit_absolute_deviation(const TrainingSet& set, const Vector& class_weights, double c) {
  std::optional<Matrix> quick;
  if (set.features.sparse().width > 0) quick = by_dual_coordinates(set, class_weights, c);
  return quick ? *quick : by_multipliers(set, class_weights, c);
}

}  // namespace ordq
