#include "apply/candidates.hpp"

#include <algorithm>

#include "classify/fitting.hpp"
#include "classify/kinds/stand_ins.hpp"

namespace ordq {
namespace {

constexpr int kSelectionFolds = 5;

std::vector<ClassifierSpec> usual_classifiers(const DataTraits& data) {
  std::vector<ClassifierSpec> classifiers;
  for (const double c : data.sparse ? Reals{1, 0.1, 10} : Reals{1, 0.01, 100}) {
    for (const char* weight : {"none", "balanced"})
      classifiers.push_back(classifier_with("lr", {{"C", c}, {"class_weight", weight}}));
  }
  if (!data.sparse)
    classifiers.push_back(classifier_with("forest", {{"trees", 50.0}, {"max_depth", 16.0}}));
  std::ranges::copy_if(method_named("bayes").own_grid(data).classifiers,
                       std::back_inserter(classifiers), &ClassifierKind::ordinal,
                       &ClassifierSpec::kind);
  return classifiers;
}

std::vector<Recipe> recipes_on(ClassifierSpec classifier, const DataTraits& data) {
  // One fit on all rows would be surer of itself than those that scored the labelled set, and so
  // bias every method that matches posteriors. The mean of those fits is not.
  if (classifier.kind->gives_posteriors && ensemble_folds(classifier) == 0)
    classifier.params.set("ensemble", std::int64_t{kSelectionFolds});
  std::vector<std::pair<const char*, std::string>> grid{{"cc", ""}};
  const bool soft = kinds::has_posteriors(classifier);
  const std::string folds =
      soft || kinds::is_given(classifier) ? "" : "folds=" + std::to_string(kSelectionFolds);
  grid.emplace_back(soft ? "pacc" : "acc", folds);
  if (soft) grid.emplace_back("sld", "");
  if (data.classes <= kManyClasses) {  // The others' time grows with the cube of the classes.
    if (soft) grid.insert(grid.end(), {{"pdfy", folds + " binning=count"}, {"edy", folds}});
    for (const char* tau : {" tau=1e-4", " tau=1e-3", " tau=1e-2"}) {
      if (data.ordered && data.classes > 2)
        grid.emplace_back(soft ? "o-pacc" : "o-acc", folds + tau);
    }
    if (data.ordered && !soft) grid.emplace_back("ibu", folds);
  }
  std::vector<Recipe> recipes;
  for (const auto& [method, params] : grid) {
    recipes.push_back(parse_recipe(method, params, "lr", ""));
    recipes.back().classifier = classifier;
  }
  if (soft && data.classes <= kManyClasses)
    std::ranges::copy(own_candidates(method_named("bayes"), {}, classifier, data).front(),
                      std::back_inserter(recipes));
  return recipes;
}

}  // namespace

Candidates usual_candidates(const std::optional<ClassifierSpec>& classifier,
                            const DataTraits& data) {
  Candidates candidates;
  for (const ClassifierSpec& spec : classifier ? std::vector{*classifier} : usual_classifiers(data))
    candidates.push_back(recipes_on(spec, data));
  return candidates;
}

Candidates own_candidates(const Method& method, const Params& given,
                          const std::optional<ClassifierSpec>& classifier, const DataTraits& data) {
  const OwnGrid grid = method.own_grid(data);
  Axes axes;
  for (const Param& param : method.params) {
    if (const Value* value = given.find(param.name))
      axes.push_back({.name = param.name, .values = {*value}});
  }
  Candidates candidates;
  for (const ClassifierSpec& spec : classifier ? std::vector{*classifier} : grid.classifiers) {
    std::vector<Recipe>& group = candidates.emplace_back();
    for (const Params& params : expand(method.params, completed(axes, grid.axes)))
      group.push_back({.method = &method, .params = params, .classifier = spec});
  }
  return candidates;
}

}  // namespace ordq
