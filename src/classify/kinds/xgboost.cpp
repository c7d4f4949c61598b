// Gradient-boosted trees with an output for each class.

#include "classify/fitting.hpp"
#include "classify/kinds/list.hpp"
#include "classify/linear/linear.hpp"
#include "classify/trees/boosting.hpp"

namespace ordq::kinds {
namespace {

class BoostedTrees final : public SoftmaxClassifier {
 public:
  explicit BoostedTrees(const Record& state) : booster_(restore_booster(state)) {}

 private:
  [[nodiscard]] Matrix outputs(const Features& features, ItemsView items) const override {
    return booster_(features, items);
  }

  Booster booster_;
};

Record fit_xgboost(const TrainingSet& set, const Params& params, const Key& /*seed*/) {
  const bool binary = set.strata.classes == 2;
  std::vector<std::pair<const char*, Value>> options;
  // A release that checks each option as it is set needs the classes before the objective.
  if (!binary) options.emplace_back("num_class", std::int64_t{set.strata.classes});
  options.emplace_back("objective", binary ? "binary:logistic" : "multi:softprob");
  options.emplace_back("base_score", 0.5);  // Its default differs between releases.
  for (const char* name : {"max_depth", "eta", "lambda"})
    options.emplace_back(name, *params.find(name));
  Boosting boosting(set, as_vector(set.strata.labels),
                    class_weights(set.strata, params)(set.strata.labels), options);
  for (int round = 0; round < params.integer("rounds"); ++round) boosting.add_round();
  return boosting.trees(binary ? 1 : set.strata.classes).state();
}

double xgboost_cost(const ProblemSize& size, const Params& params) {
  return 1e-9 * params.integer("rounds") * params.integer("max_depth") * size.items *
         (size.features + 10) * (size.classes - 1);
}

}  // namespace

ClassifierKind boosted_trees() {
  return {.name = "xgboost",
          .help = "gradient-boosted trees (XGBoost)",
          .params =
              ParamTable{
                  integer_param("rounds", 100, {.low = 1, .high = 100'000}, "rounds of boosting"),
                  integer_param("max_depth", 6, {.low = 1, .high = 30}, "depth of each tree"),
                  real_param("eta", 0.3, {.low = 0, .high = 1, .open_low = true}, "learning rate"),
                  real_param("lambda", 1, kNonNegative, "L2 penalty on the leaves' values"),
                  class_weight_param()} +
              wrapper_params(),
          .library = boosting_library(),
          .fit = fit_xgboost,
          .restore = restore<BoostedTrees>,
          .cost = xgboost_cost};
}

}  // namespace ordq::kinds
