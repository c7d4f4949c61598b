// Classifiers that regress the number of the class, and round it. They have no posteriors.

#include <algorithm>
#include <cmath>

#include "classify/kinds/list.hpp"
#include "classify/linear/linear.hpp"
#include "classify/linear/regression.hpp"

namespace ordq::kinds {
namespace {

class RoundedRegression final : public Classifier {
 public:
  explicit RoundedRegression(const Record& state)
      : map_(state.matrix("coefficients")), classes_(static_cast<int>(state.integer("classes"))) {}

  static Record state_of(const Matrix& coefficients, int classes) {
    Record state = linear_state(coefficients);
    state.set("classes", classes);
    return state;
  }

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    Scores scores{.label_count = classes_};
    const Matrix values = map_(features, items);
    if (values.hasNaN()) throw std::runtime_error("the classifier's scores are not numbers");
    for (const double value : values.col(0))
      scores.labels.push_back(static_cast<int>(std::clamp(std::rint(value), 0.0, classes_ - 1.0)));
    return scores;
  }

  [[nodiscard]] Matrix margins(const Features& features, ItemsView items) const override {
    return map_(features, items);
  }

 private:
  LinearMap map_;
  int classes_;
};

Record fit_rounded_ridge(const TrainingSet& set, const Params& params, const Key& /*seed*/) {
  return RoundedRegression::state_of(
      fit_ridge(set, class_weights(set.strata, params), params.real("alpha")), set.strata.classes);
}

Record fit_absolute(const TrainingSet& set, const Params& params, const Key& /*seed*/) {
  return RoundedRegression::state_of(
      fit_absolute_deviation(set, class_weights(set.strata, params), params.real("C")),
      set.strata.classes);
}

template <int kSteps>
double regression_cost(const ProblemSize& size, const Params& /*params*/) {
  return 5e-10 * kSteps * size.items * (size.features + 10);
}

}  // namespace

ClassifierKind ordinal_ridge() {
  return {.name = "oridge",
          .help = "ridge regression, rounded to a class; it gives labels only",
          .params = {penalty_param(), class_weight_param()},
          .ordinal = true,
          .gives_posteriors = false,
          .takes_sparse = always,
          .fit = fit_rounded_ridge,
          .restore = restore<RoundedRegression>,
          .cost = regression_cost<50>};
}

ClassifierKind least_absolute_deviation() {
  return {.name = "lad",
          .help = "least absolute deviation, rounded to a class; it gives labels only",
          .params = {data_weight_param(), class_weight_param()},
          .ordinal = true,
          .gives_posteriors = false,
          .takes_sparse = always,
          .fit = fit_absolute,
          .restore = restore<RoundedRegression>,
          .cost = regression_cost<1000>};
}

}  // namespace ordq::kinds
