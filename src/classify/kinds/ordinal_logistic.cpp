// Ordinal logistic regression by thresholds on one linear score (Rennie and Srebro, 2005).

#include <algorithm>
#include <cmath>

#include "classify/fitting.hpp"
#include "classify/kinds/list.hpp"
#include "classify/linear/linear.hpp"
#include "classify/linear/score_loss.hpp"

namespace ordq::kinds {
namespace {

class ThresholdClassifier final : public Classifier {
 public:
  explicit ThresholdClassifier(const Record& state)
      : map_(state.matrix("coefficients")), thresholds_(state.reals("thresholds")) {}

  /// The label counts the thresholds below the score; it need not have the largest posterior.
  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    const int last = count_of(thresholds_);
    const Matrix scores = map_(features, items);
    Scores result{.posteriors = Matrix(scores.rows(), last + 1), .label_count = last + 1};
    for (Index i = 0; i < scores.rows(); ++i) {
      double below = 0;
      for (int t = 0; t <= last; ++t) {
        const double at_most = t == last ? 1 : 1 / (1 + std::exp(scores(i, 0) - thresholds_[t]));
        result.posteriors(i, t) = std::max(0.0, at_most - std::exchange(below, at_most));
      }
      result.labels.push_back(static_cast<int>(std::ranges::lower_bound(thresholds_, scores(i, 0)) -
                                               thresholds_.begin()));
    }
    return result;
  }

 private:
  LinearMap map_;
  Reals thresholds_;
};

/// sum_i weight_i sum_t softplus(-d (threshold_t - score_i)), with d = 1 if y_i <= t and else -1,
/// over all thresholds or only the two beside y_i. A point ends in the thresholds.
/// Neighbours that are tied move as one.
class ThresholdLoss final : public ScoreLoss {
 public:
  ThresholdLoss(const TrainingSet& set, const Params& params, bool all_thresholds)
      : ScoreLoss(set, class_weights(set.strata, params), params.real("alpha")),
        all_thresholds_(all_thresholds),
        tied_to_next_(set.strata.classes - 1) {}

  [[nodiscard]] int thresholds() const { return count_of(tied_to_next_); }

  double evaluate(const Vector& x, Vector& gradient) override {
    thresholds_ = x.tail(thresholds());
    slopes_.setZero(thresholds());
    bends_.setZero(thresholds());
    const double value = ScoreLoss::evaluate(x, gradient);
    gradient.tail(thresholds()) = slopes_;
    return value;
  }

  int update_curvature() override {
    diagonal_ = within_ties(bends_).array() + 1e-8;
    return ScoreLoss::update_curvature();
  }

  [[nodiscard]] Vector precondition(const Vector& vector) const override {
    Vector result = ScoreLoss::precondition(vector);
    result.tail(thresholds()) = within_ties(vector.tail(thresholds())).cwiseQuotient(diagonal_);
    return result;
  }

  /// One step of an active-set method for ascending thresholds, at the minimum for the present
  /// ties: ties a pair that is out of order, or else frees one with a negative multiplier. False if
  /// neither.
  bool revise_ties(Vector& x) {
    for (int t = 0; t + 1 < thresholds(); ++t) {
      if (tied_to_next_[t] || x[size() + t] <= x[size() + t + 1]) continue;
      tied_to_next_[t] = true;
      x.tail(thresholds()) =
          within_ties(x.tail(thresholds())).cwiseQuotient(within_ties(Vector::Ones(thresholds())));
      return true;
    }
    double pull = 0;  // The summed gradient of the tie's thresholds up to t.
    for (int t = 0; t < thresholds(); ++t) {
      pull = tied_to_next_[t] ? pull + slopes_[t] : 0;
      if (pull <= 1e-5 * bends_[t]) continue;
      tied_to_next_[t] = false;
      return true;
    }
    return false;
  }

 private:
  Term term(Index /*item*/, int label, double weight, double score) override {
    const int first = all_thresholds_ ? 0 : std::max(label - 1, 0);
    const int end = all_thresholds_ ? thresholds() : std::min(label + 1, thresholds());
    Term sum;
    double product = 1;  // One logarithm serves all terms; each factor is at most 2.
    for (int t = first; t < end; ++t) {
      const double side = label <= t ? 1 : -1;
      const double excess = side * (score - thresholds_[t]);
      const double small = std::exp(-std::abs(excess));
      const double chance = (excess > 0 ? 1 : small) / (1 + small);
      const double bend = weight * chance * (1 - chance);
      product *= 1 + small;
      sum.value += weight * std::max(excess, 0.0);
      sum.slope += weight * side * chance;
      sum.curvature += bend;
      slopes_[t] -= weight * side * chance;
      bends_[t] += bend;
    }
    sum.value += weight * std::log(product);
    return sum;
  }

  /// Each entry replaced by the sum over its tie.
  [[nodiscard]] Vector within_ties(Vector values) const {
    for (int first = 0, t = 0; t < thresholds(); ++t) {
      if (tied_to_next_[t]) continue;
      auto tie = values.segment(first, t + 1 - first);
      tie.setConstant(tie.sum());
      first = t + 1;
    }
    return values;
  }

  bool all_thresholds_;
  std::vector<bool> tied_to_next_;
  Vector thresholds_;
  Vector slopes_;
  Vector bends_;
  Vector diagonal_;
};

template <bool kAllThresholds>
Record fit_thresholds(const TrainingSet& set, const Params& params, const Key& /*seed*/) {
  ThresholdLoss loss(set, params, kAllThresholds);
  const int count = loss.thresholds();
  Vector x = Vector::Zero(loss.size() + count);
  x.tail(count) = Vector::LinSpaced(count, 1 - count, count - 1) / 2;
  for (int round = 0; round <= 10 * count; ++round) {
    x = minimise_lbfgs(loss, std::move(x));
    if (loss.revise_ties(x)) continue;
    Record state = linear_state(loss.coefficients(x));
    state.set("thresholds", Reals(x.end() - count, x.end()));
    return state;
  }
  throw std::runtime_error("the thresholds did not settle");
}

ClassifierKind threshold_kind(std::string name, std::string help,
                              decltype(ClassifierKind::fit) fit) {
  return {.name = std::move(name),
          .help = std::move(help),
          .params = ParamTable{penalty_param(), class_weight_param()} + wrapper_params(),
          .ordinal = true,
          .takes_sparse = always,
          .fit = std::move(fit),
          .restore = restore<ThresholdClassifier>,
          .cost = [](const ProblemSize& size, const Params& params) {
            const double steps = 25 + 10 * std::log1p(100 / params.real("alpha"));
            return 5e-10 * steps * size.items * (size.features + 30 * size.classes);
          }};
}

}  // namespace

ClassifierKind all_thresholds() {
  return threshold_kind("olr-at", "ordinal logistic regression, with a loss at all thresholds",
                        fit_thresholds<true>);
}

ClassifierKind immediate_thresholds() {
  return threshold_kind("olr-it",
                        "ordinal logistic regression, with a loss at the two nearest thresholds",
                        fit_thresholds<false>);
}

}  // namespace ordq::kinds
