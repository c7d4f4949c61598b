// The mean of a logistic regression and a random forest. The forest finds what is not linear, and
// the regression carries a trend on beyond the training rows, where a forest is constant.

#include "classify/average.hpp"
#include "classify/fitting.hpp"
#include "classify/kinds/list.hpp"

namespace ordq::kinds {
namespace {

const std::vector<ClassifierKind>& blended_kinds() {
  static const std::vector<ClassifierKind> kinds{logistic_regression(), random_forest()};
  return kinds;
}

Record fit_blend(const TrainingSet& set, const Params& params, const Key& seed) {
  Record state;
  for (const ClassifierKind& kind : blended_kinds())
    state.set(kind.name, kind.fit(set, with_defaults(kind.params, params), seed));
  return state;
}

ClassifierPtr restore_blend(const Record& state) {
  std::vector<ClassifierPtr> parts;
  for (const ClassifierKind& kind : blended_kinds())
    parts.push_back(kind.restore(state.branch(kind.name)));
  return average(std::move(parts));
}

double blend_cost(const ProblemSize& size, const Params& params) {
  double seconds = 0;
  for (const ClassifierKind& kind : blended_kinds())
    seconds += kind.cost(size, with_defaults(kind.params, params));
  return seconds;
}

}  // namespace

ClassifierKind regression_and_forest() {
  return {
      .name = "blend",
      .help = "mean posteriors of a logistic regression and a random forest",
      .params =
          ParamTable{
              data_weight_param(),
              integer_param("trees", 50, {.low = 1, .high = 10'000}, "trees of the forest"),
              integer_param("max_depth", 16, {.low = 1, .high = 1000}, "maximum depth of a tree"),
              class_weight_param()} +
          wrapper_params(),
      .revision = 2,
      .fit = fit_blend,
      .restore = restore_blend,
      .cost = blend_cost,
      .working_bytes = random_forest().working_bytes};
}

}  // namespace ordq::kinds
