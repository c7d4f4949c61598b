#include "quantify/method.hpp"

#include <algorithm>
#include <stdexcept>

#include "classify/fitting.hpp"
#include "quantify/methods/list.hpp"

namespace ordq {

const std::vector<Method>& all_methods() {
  static const std::vector<Method> all = [] {
    using namespace methods;
    return std::vector{cc(),  pcc(),   acc(),    pacc(),  sld(), oqt(),  arc(), ibu(),
                       run(), o_acc(), o_pacc(), o_sld(), hdy(), pdfy(), edy(), edx()};
  }();
  return all;
}

const Method* find_method(std::string_view name) {
  const std::string folded = fold(name);
  for (const Method& method : all_methods()) {
    if (method.name == folded || std::ranges::count(method.aliases, folded) > 0) return &method;
  }
  return nullptr;
}

ModelSpec ModelRecipe::with(const ClassifierSpec& classifier) const {
  ModelSpec spec{.classifier = own_classifier.value_or(classifier),
                 .validation = validation,
                 .combination = combination};
  if (spec.is_ensemble()) spec.validation = Validation{.folds = ensemble_folds(spec.classifier)};
  return spec;
}

ModelRecipe unmeasured(const Params& /*params*/) { return {}; }

ModelRecipe measured(const Params& params) {
  if (params.has("holdout") && params.has("folds")) {
    throw std::invalid_argument("`holdout` and `folds` exclude each other");
  }
  return {.validation = validation_of(params)};
}

}  // namespace ordq
