#include "apply/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classify/fitting.hpp"
#include "classify/kinds/stand_ins.hpp"

namespace ordq {
namespace {

constexpr std::int64_t kFallbackFolds = 5;

/// In the order of preference, which decides a near tie.
std::vector<ClassifierSpec> usual_classifiers(const Method& bayes, const DataTraits& data) {
  const std::pair<std::string, Value> balanced("class_weight", "balanced");
  if (data.sparse)
    return {classifier_with("lr", {balanced, {"C", 3.0}}),
            classifier_with("lr", {balanced, {"C", 0.3}}), classifier_with("lr", {})};
  std::vector<ClassifierSpec> classifiers{classifier_with("lr", {}),
                                          classifier_with("lr", {{"C", 0.01}}),
                                          classifier_with("blend", {})};
  if (data.classes > 2)
    std::ranges::copy_if(bayes.own_grid(data).classifiers, std::back_inserter(classifiers),
                         &ClassifierKind::ordinal, &ClassifierSpec::kind);
  return classifiers;
}

/// The axes of `bayes` outside its own grid, which is made for prior shift.
Axes usual_axes(const std::string& shift, bool has_groups) {
  Axes axes{{.name = "link", .values = {"crossed"}}};
  // Without a shift, further forms of the posteriors would be predictors that only add noise.
  if (shift == "none") axes.push_back({.name = "rarities", .values = {std::int64_t{1}}});
  if (shift == "auto" && has_groups) {
    axes.push_back({.name = "drift_scale", .values = {1.0, 0.5, 2.0}});
    axes.push_back({.name = "spread_scale", .values = {1.0, 0.0625, 0.25, 4.0}});
    axes.push_back({.name = "width_scale", .values = {1.0, 0.8, 1.25}});
  }
  return axes;
}

Candidates fallback(ClassifierSpec classifier) {
  // A refit on all rows is more confident than the out-of-fold fits, which biases the correction.
  if (classifier.kind->gives_posteriors && ensemble_folds(classifier) == 0)
    classifier.params.set("ensemble", kFallbackFolds);
  const Method& method = method_named(kinds::has_posteriors(classifier) ? "sld" : "acc");
  Params given;
  if (!kinds::has_posteriors(classifier) && !kinds::is_given(classifier))
    given.set("folds", kFallbackFolds);
  return {.method = &method,
          .classifiers = {classifier},
          .settings = {with_defaults(method.params, given)},
          .baseline = classifier};
}

}  // namespace

Candidates candidates_for(const Constraints& fixed, const DataTraits& data, bool has_groups,
                          Notices& warnings) {
  const Method& method = fixed.method != nullptr ? *fixed.method : method_named("bayes");
  const ClassifierSpec baseline = fixed.classifier.value_or(classifier_with("lr", {}));
  if (data.classes > method.most_classes) {
    Candidates quick = fallback(baseline);
    warnings.push_back(fmt::format(
        "warning: {}, so `{}` stands in for it; that assumes that only the shares change, measures "
        "no drift, and its intervals are not checked",
        too_many_classes(method, data.classes), quick.method->name));
    return quick;
  }
  Axes axes;
  for (const Param& param : method.params) {
    if (const Value* value = fixed.params.find(param.name))
      axes.push_back({.name = param.name, .values = {*value}});
  }
  const std::string shift = fixed.params.has("shift") ? fixed.params.word("shift") : "prior";
  const bool own_grid = fixed.method != nullptr && shift == "prior";
  OwnGrid grid = own_grid ? method.own_grid(data)
                          : OwnGrid{.classifiers = usual_classifiers(method, data),
                                    .axes = usual_axes(shift, has_groups)};
  if (fixed.classifier) grid.classifiers = {baseline};
  if (!kinds::has_posteriors(baseline))  // Labels have no link.
    std::erase_if(grid.axes,
                  [](const Axis& axis) { return axis.name == "link" || axis.name == "rarities"; });
  return {.method = &method,
          .classifiers = grid.classifiers,
          .settings = expand(method.params, completed(axes, grid.axes)),
          .baseline = baseline,
          .tunes_on_shifted_samples = own_grid};
}

}  // namespace ordq
