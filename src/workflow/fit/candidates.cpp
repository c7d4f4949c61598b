#include "workflow/fit/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classify/fitting.hpp"
#include "workflow/suitability.hpp"

namespace ordq {
namespace {

constexpr std::int64_t kFallbackFolds = 5;

/// In the order of preference, which decides a near tie.
std::vector<ClassifierSpec> usual_classifiers(const Method& bayes, const DataTraits& data,
                                              bool has_groups) {
  const std::pair<std::string, Value> balanced("class_weight", "balanced");
  if (data.sparse)
    return {classifier_with("lr", {balanced, {"C", 3.0}}),
            classifier_with("lr", {balanced, {"C", 0.3}}), classifier_with("lr", {})};
  std::vector<ClassifierSpec> classifiers{classifier_with("lr", {}),
                                          classifier_with("lr", {{"C", 0.01}}),
                                          classifier_with("blend", {})};
  // A few left-out groups cannot tell whether the blend's forest helps, so it always takes part.
  if (has_groups) classifiers = {classifiers.back()};
  if (data.classes > 2)
    std::ranges::copy_if(bayes.own_grid(data).classifiers, std::back_inserter(classifiers),
                         &ClassifierKind::ordinal, &ClassifierSpec::kind);
  return classifiers;
}

/// The axes of `bayes` outside its own grid, which is made for prior shift.
Axes usual_axes(const std::string& shift) {
  Axes axes{{.name = "link", .values = {"crossed"}}};
  // Further forms of the posteriors help only to find rare classes under prior shift.
  if (shift != "prior") axes.push_back({.name = "rarities", .values = {std::int64_t{1}}});
  return axes;
}

Candidates with_baseline(const Method& method, const std::vector<Params>& settings,
                         const std::vector<ClassifierSpec>& classifiers,
                         const ClassifierSpec& baseline, const DataTraits& data) {
  const Method& counting = method_named(baseline.has_posteriors() ? "pcc" : "cc");
  Candidates candidates;
  candidates.grid.add_row({.name = method.name, .label = method.label, .method = &method}, settings,
                          classifiers, data);
  candidates.grid.add_row({.name = counting.name, .label = counting.label, .method = &counting},
                          {with_defaults(counting.params, {})}, {baseline}, data);
  return candidates;
}

Candidates quick_candidates(ClassifierSpec classifier, const DataTraits& data) {
  // A refit on all rows is more confident than the out-of-fold fits, which biases the correction.
  if (classifier.kind->gives_posteriors && ensemble_folds(classifier) == 0)
    classifier.params.set("ensemble", kFallbackFolds);
  const Method& method = method_named(classifier.has_posteriors() ? "sld" : "acc");
  Params given;
  if (!classifier.has_posteriors() && !classifier.is_given()) given.set("folds", kFallbackFolds);
  return with_baseline(method, {with_defaults(method.params, given)}, {classifier}, classifier,
                       data);
}

}  // namespace

Candidates candidates_for(const Constraints& fixed, const DataTraits& data, bool has_groups,
                          Notices& warnings) {
  const Method& method = fixed.method != nullptr ? *fixed.method : method_named("bayes");
  const ClassifierSpec baseline = fixed.classifier.value_or(classifier_with("lr", {}));
  if (data.classes > method.most_classes) {
    Candidates quick = quick_candidates(baseline, data);
    warnings.push_back(warning(fmt::format(
        "{}, so `{}` stands in for it; that assumes that only the shares change, measures "
        "no drift, and its intervals are not checked",
        too_many_classes(method, data.classes), quick.grid.rows.front().name)));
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
                          : OwnGrid{.classifiers = usual_classifiers(method, data, has_groups),
                                    .axes = usual_axes(shift)};
  if (fixed.classifier) grid.classifiers = {baseline};
  if (!baseline.has_posteriors())  // Labels have no link.
    std::erase_if(grid.axes,
                  [](const Axis& axis) { return axis.name == "link" || axis.name == "rarities"; });
  Candidates candidates = with_baseline(method, expand(method.params, completed(axes, grid.axes)),
                                        grid.classifiers, baseline, data);
  candidates.tunes_on_shifted_samples = own_grid;
  return candidates;
}

}  // namespace ordq
