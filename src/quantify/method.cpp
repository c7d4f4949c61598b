#include "quantify/method.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "classify/fitting.hpp"
#include "classify/kinds/stand_ins.hpp"
#include "core/phrases.hpp"

namespace ordq {

std::string too_many_classes(const Method& method, int classes) {
  return fmt::format("method `{}` takes at most {} classes, and there are {}", method.name,
                     method.most_classes, classes);
}

bool Method::needs_posteriors(const Params& setting) const {
  return embedding(setting).name != one_hot(setting).name;
}

Params Method::effective(Params setting, const ClassifierSpec& classifier) const {
  if (!model(setting).with(classifier).overrides_validation()) return setting;
  setting.erase("holdout");
  setting.erase("folds");
  return setting;
}

std::string Method::ordinal_part(const Params& setting, const std::string& shown_name) const {
  if (ordinal) return "method " + ticked(shown_name);
  const char* key = ordinal_key != nullptr ? ordinal_key(setting) : nullptr;
  if (key == nullptr) return "";
  return fmt::format("`{} = {}` of method {}", key, to_text(*setting.find(key)),
                     ticked(shown_name));
}

ModelSpec ModelRecipe::with(const ClassifierSpec& classifier) const {
  ModelSpec spec{.classifier = own_classifier.value_or(classifier),
                 .validation = validation,
                 .combination = combination,
                 .committee = kinds::is_given(classifier) ? Committee{} : committee,
                 .keeps_members = keeps_members,
                 .measures_drift = measures_drift};
  if (spec.overrides_validation())
    spec.validation = Validation{.folds = ensemble_folds(spec.classifier)};
  return spec;
}

ModelRecipe unmeasured(const Params& /*params*/) { return {}; }

ModelRecipe measured(const Params& params) {
  if (params.has("holdout") && params.has("folds")) {
    throw std::invalid_argument("`holdout` and `folds` exclude each other");
  }
  return {.validation = validation_of(params)};
}

ModelRecipe features_of_pool(const Params& /*params*/) {
  return {.validation = Validation{}, .own_classifier = kinds::no_classifier()};
}

}  // namespace ordq
