#include "quantify/representations/cells.hpp"

#include <stdexcept>

#include "classify/kinds/stand_ins.hpp"

namespace ordq {
namespace {

bool grows_tree(const Params& params) { return params.has("cells") && params.integer("cells") > 0; }

}  // namespace

ParamTable cell_params() {
  ParamTable validation = validation_params();
  Param& holdout = validation.front();
  holdout.derive = [usual = holdout.derive](const Params& given) {
    return grows_tree(given) && !given.has("folds") ? Value(0.0) : usual(given);
  };
  holdout.derived_default = to_text(holdout.default_value) + ", or 0 with `cells`";
  return ParamTable{
             integer_param("cells", 0, {.low = 0, .high = 100'000},
                           "leaves of the method's own tree; 0 counts a classifier's labels")} +
         validation;
}

ModelRecipe cell_model(const Params& params) {
  ModelRecipe recipe = cross_validated(params);
  if (!grows_tree(params)) return recipe;
  if (params.has("folds")) {
    throw std::invalid_argument(
        "`folds` and `cells` exclude each other, as each fold has other cells");
  }
  recipe.own_classifier = kinds::cell_tree(params.integer("cells"));
  return recipe;
}

}  // namespace ordq
