#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "workflow/job/tables.hpp"

namespace ordq {
namespace {

constexpr double kMostTrials = 100'000;

/// Checks the grid's size before expanding it, and then each of its settings.
void check_settings(JobSection& section, const MethodGrid& grid,
                    const std::vector<ClassifierGrid>& classifiers, double& trials) {
  double classifier_settings = 0;
  for (const ClassifierGrid& classifier : classifiers) {
    if (std::ranges::count(grid.classifiers, classifier.name) == 0) continue;
    classifier_settings += count_settings(classifier.axes);
  }
  const bool was_within_limit = trials <= kMostTrials;
  Axes axes = grid.axes;
  if (grid.method->own_grid != nullptr) {  // At its largest, as the data are not known yet.
    const OwnGrid own = grid.method->own_grid(
        {.ordered = true, .classes = grid.method->most_classes, .relative_errors = true});
    axes = completed(axes, own.axes);
    if (grid.classifiers.empty()) classifier_settings = count_of(own.classifiers);
  }
  trials += count_settings(axes) * std::max(classifier_settings, 1.0);
  if (trials > kMostTrials) {
    if (!was_within_limit) return;
    section.reject(
        "",
        fmt::format("the grid has more than {}", counted(static_cast<int>(kMostTrials), "trial")),
        "list fewer values, or split the job");
    return;
  }
  try {
    for (const Params& params : expand(grid.method->params, grid.axes)) grid.method->model(params);
  } catch (const std::invalid_argument& conflict) {
    section.reject("", conflict.what(),
                   "change or remove one of these keys, or give it a row of its own");
  }
}

}  // namespace

std::vector<ClassifierGrid> read_classifiers(JobSection all) {
  std::vector<ClassifierGrid> grids;
  for (JobSection& section : all.subsections("classifier")) {
    section.require_name("", section.name());
    const std::string kind = section.word(text_param("classifier", section.name()));
    ClassifierGrid& grid = grids.emplace_back(ClassifierGrid{
        .name = section.name(), .kind = find_named(all_classifiers(), casefold(kind))});
    if (grid.kind == nullptr) {
      section.reject("classifier", fmt::format("there is no classifier {}", ticked(kind)),
                     suggest(kind, names_of(all_classifiers()), "the classifiers are"));
      continue;
    }
    grid.axes = section.axes(grid.kind->params);
    section.reject_unknown_keys();
  }
  if (grids.empty()) {
    grids.push_back({.name = all_classifiers().front().name, .kind = &all_classifiers().front()});
  }
  return grids;
}

std::vector<MethodGrid> read_methods(JobSection all,
                                     const std::vector<ClassifierGrid>& classifiers) {
  const Names classifier_names = names_of(classifiers);
  std::vector<MethodGrid> grids;
  double trials = 0;
  for (JobSection& section : all.subsections("method")) {
    section.require_name("", section.name());
    const std::string method = section.word(text_param("method", section.name()));
    MethodGrid grid{.name = section.name(), .method = find_method(method)};
    if (grid.method == nullptr) {
      section.reject("method", fmt::format("there is no method {}", ticked(method)),
                     suggest(method, names_of(all_methods()),
                             "a row with a name of its own sets `method` to one of"));
      continue;
    }
    grid.axes = section.axes(grid.method->params);
    grid.classifiers = section.names("classifiers");
    for (const std::string& name : grid.classifiers) {
      if (std::ranges::count(classifier_names, name) > 0) continue;
      section.reject("classifiers", fmt::format("the job has no [classifiers.{}]", toml_key(name)),
                     suggest(name, classifier_names, "add that table, or choose from"));
    }
    grid.per_classifier = section.flag(flag_param("per_classifier", false));
    if (grid.classifiers.empty() && (grid.per_classifier || grid.method->own_grid == nullptr))
      grid.classifiers = classifier_names;
    section.reject_unknown_keys();
    check_settings(section, grid, classifiers, trials);
    grids.push_back(std::move(grid));
  }
  return grids;
}

}  // namespace ordq
