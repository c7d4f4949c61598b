#include <cmath>

#include "classify/fitting.hpp"
#include "classify/kinds/list.hpp"
#include "classify/linear/linear.hpp"
#include "classify/linear/softmax_loss.hpp"

namespace ordq::kinds {
namespace {

Record fit_logistic(const TrainingSet& set, const Params& params, const Key& /*seed*/) {
  return linear_state(fit_softmax(set, class_weights(set.strata, params), params.real("C")));
}

double logistic_cost(const ProblemSize& size, const Params& params) {
  const double iterations = 25 + 10 * std::log1p(100 * params.real("C"));
  return 2e-11 * iterations * size.items * (size.features + 40) * (size.classes + 2);
}

}  // namespace

ClassifierKind logistic_regression() {
  return {.name = "lr",
          .help = "multinomial logistic regression with an L2 penalty",
          .params = ParamTable{data_weight_param(), class_weight_param()} + wrapper_params(),
          .calibrates_margins = true,
          .takes_sparse = always,
          .fit = fit_logistic,
          .restore = restore_linear,
          .cost = logistic_cost};
}

}  // namespace ordq::kinds
