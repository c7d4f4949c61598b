// Boosted regression of the class's number. Rare classes thus borrow strength from their
// neighbours. A hold-out serves for early stopping, and to calibrate the score.

#include <limits>

#include "classify/division.hpp"
#include "classify/fitting.hpp"
#include "classify/kinds/list.hpp"
#include "classify/linear/linear.hpp"
#include "classify/linear/regression.hpp"
#include "classify/normal_link.hpp"
#include "classify/trees/boosting.hpp"
#include "classify/trees/least_squares.hpp"

namespace ordq::kinds {
namespace {

/// The score that the trees correct. It stays within the classes, whatever the features.
Vector start_scores(const LinearMap& start, const Features& features, ItemsView items,
                    Index classes) {
  return start(features, items).cwiseMax(0).cwiseMin(static_cast<double>(classes - 1));
}

class OrdinalBoosting final : public SoftmaxClassifier {
 public:
  explicit OrdinalBoosting(const Record& state)
      : start_(state.matrix("start")),
        booster_(restore_booster(state)),
        link_(state.matrix("link")) {}

 private:
  [[nodiscard]] Matrix outputs(const Features& features, ItemsView items) const override {
    return apply_link(
        link_, start_scores(start_, features, items, link_.rows()) + booster_(features, items));
  }

  LinearMap start_;
  Booster booster_;
  Matrix link_;
};

Matrix fit_start(const TrainingSet& set, const Vector& weights, bool linear) {
  constexpr double kPenalty = 10;
  if (linear) return fit_ridge(set, weights, kPenalty);
  const Vector own = weights(set.strata.labels);
  Matrix constant = Matrix::Zero(1, set.features.width() + 1);
  constant(0, set.features.width()) = own.dot(as_vector(set.strata.labels)) / own.sum();
  return constant;
}

LeastSquaresOptions boosting_options(const Params& params) {
  return {.max_depth = params.integer("max_depth"),
          .eta = params.real("eta"),
          .lambda = 10,
          .min_leaf = params.real("min_leaf"),
          .item_share = params.real("item_share"),
          .feature_share = params.real("feature_share")};
}

Record fit_ordinal_boosting(const TrainingSet& set, const Params& params, const Key& seed) {
  constexpr double kWatchedShare = 0.15;
  constexpr int kPatience = 40;
  constexpr int kLinkDegree = 2;
  const Vector sizes = as_vector(set.strata.sizes());
  Vector weights = sizes.array().pow(-params.real("balance"));
  weights *= sizes.sum() / weights.dot(sizes);
  const Part part = divide(set.strata, {.holdout = kWatchedShare}, seed).front();
  const TrainingSet fitting = set.subset(part.fitting);
  const TrainingSet watched = set.subset(part.scored);

  const Matrix start = fit_start(fitting, weights, params.word("start") == "linear");
  const auto targets_of = [&](const TrainingSet& own) -> Vector {
    return as_vector(own.strata.labels) -
           start_scores(LinearMap(start), own.features, own.items, own.strata.classes);
  };
  Vector targets(fitting.items.size() + watched.items.size());
  targets << targets_of(fitting), targets_of(watched);
  LeastSquaresBoosting boosting(fitting, weights(fitting.strata.labels), watched.items, targets,
                                boosting_options(params), seed);
  const Vector watched_weights = weights(watched.strata.labels);
  int best_rounds = 0;
  double least_error = std::numeric_limits<double>::infinity();
  Vector best_residuals = targets.tail(watched_weights.size());
  for (int round = 1; round <= std::min(params.integer("rounds"), best_rounds + kPatience);
       ++round) {
    boosting.add_round();
    const auto residuals = boosting.residuals().tail(watched_weights.size());
    const double error = watched_weights.dot(residuals.cwiseAbs2());
    if (error >= least_error) continue;
    least_error = error;
    best_rounds = round;
    best_residuals = residuals;
  }

  Matrix link = fit_normal_link(as_vector(watched.strata.labels) - best_residuals, watched.strata,
                                kLinkDegree);
  link.col(1).array() += sizes.cwiseProduct(class_weights(set.strata, params)).array().log();
  Record state = boosting.trees(best_rounds).state();
  state.set("start", start);
  state.set("link", link);
  return state;
}

double ordinal_boosting_cost(const ProblemSize& size, const Params& params) {
  const double rounds = std::min<double>(params.integer("rounds"), 25 / params.real("eta"));
  return 1e-10 * rounds * params.integer("max_depth") * size.items * (size.features + 50);
}

}  // namespace

ClassifierKind ordinal_boosting() {
  constexpr Range kShare{.low = 0, .high = 1, .open_low = true};
  return {
      .name = "oboost",
      .help = "boosted regression of the class's number, with a normal link to the classes",
      .params =
          ParamTable{
              choice_param("start", {"linear", "mean"},
                           "what the trees correct: a ridge regression, or a constant"),
              integer_param(
                  "rounds", 1000, {.low = 1, .high = 100'000},
                  "maximum number of boosting rounds, with early stopping on held-out items"),
              integer_param("max_depth", 6, {.low = 1, .high = 30}, "depth of each tree"),
              real_param("eta", 0.1, kShare, "learning rate"),
              real_param("min_leaf", 20, kNonNegative, "least weight of a leaf's items"),
              real_param("item_share", 0.8, kShare, "share of the items that a tree sees"),
              real_param("feature_share", 0.5, kShare, "share of the features tried at a node"),
              real_param("balance", 0.5, {.low = 0, .high = 1},
                         "an item's weight is the size of its class to the power of minus this"),
              class_weight_param()} +
          wrapper_params(),
      .revision = 2,
      .ordinal = true,
      .fit = fit_ordinal_boosting,
      .restore = restore<OrdinalBoosting>,
      .cost = ordinal_boosting_cost};
}

}  // namespace ordq::kinds
