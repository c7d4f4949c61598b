#include "quantify/method.hpp"

#include <stdexcept>

#include "classify/fitting.hpp"
#include "classify/kinds/stand_ins.hpp"

namespace ordq {

bool Method::needs_posteriors(const Params& setting) const {
  return !representation(setting).counts_labels;
}

Params Method::effective(Params setting, const ClassifierSpec& classifier) const {
  if (!model(setting).with(classifier).overrides_validation()) return setting;
  setting.erase("holdout");
  setting.erase("folds");
  return setting;
}

const Combination* find_combination(std::string_view name) {
  for (const Method& method : all_methods()) {
    const Combination* own = method.model(with_defaults(method.params, {})).combination;
    if (own != nullptr && own->name == name) return own;
  }
  return nullptr;
}

ModelSpec ModelRecipe::with(const ClassifierSpec& classifier) const {
  ModelSpec spec{.classifier = own_classifier.value_or(classifier),
                 .validation = validation,
                 .combination = combination,
                 .committee = classifier.is_given() ? Committee{} : committee,
                 .keeps_members = keeps_members,
                 .measures_drift = measures_drift};
  if (spec.overrides_validation())
    spec.validation = Validation{.folds = ensemble_folds(spec.classifier)};
  return spec;
}

ModelRecipe fit_only(const Params& /*params*/) { return {}; }

ModelRecipe cross_validated(const Params& params) {
  if (params.has("holdout") && params.has("folds")) {
    throw std::invalid_argument("`holdout` and `folds` exclude each other");
  }
  return {.validation = validation_of(params)};
}

ModelRecipe features_of_pool(const Params& /*params*/) {
  return {.validation = Validation{}, .own_classifier = kinds::no_classifier()};
}

}  // namespace ordq
