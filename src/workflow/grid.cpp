#include "workflow/grid.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "classify/kinds/stand_ins.hpp"
#include "workflow/suitability.hpp"

namespace ordq {
namespace {

void add_job_row(const Job& job, const MethodGrid& source, const Names& classifiers,
                 const std::string& suffix, const DataTraits& data, Grid& grid) {
  const Method& method = *source.method;
  const Row row{.name = source.name + suffix,
                .label = source.label() + suffix,
                .method = &method,
                .bootstraps = source.intervals && !method.gives_intervals};
  if (find_named(grid.rows, row.name) != nullptr) {
    throw InputError(fmt::format("two rows are named {}", ticked(row.name)),
                     job.places.of("methods." + source.name), "rename one of them");
  }
  if (!source.estimates.empty()) return grid.add_imported_row(row.name);
  OwnGrid own = method.own_grid ? method.own_grid(data) : OwnGrid{};
  if (!classifiers.empty()) own.classifiers.clear();
  for (const std::string& name : classifiers) {
    const ClassifierGrid& classifier = *find_named(job.classifiers, name);
    // A method that merely makes do with labels is compared on posteriors only.
    if (method.takes_labels && !classifier.kind->gives_posteriors) continue;
    for (const Params& params : expand(classifier.kind->params, classifier.axes))
      own.classifiers.push_back({.kind = classifier.kind, .params = params});
  }
  grid.add_row(row, expand(method.params, completed(source.axes, own.axes)), own.classifiers, data);
}

}  // namespace

std::string Trial::text() const {
  std::string own(trim(recipe.method->name + ' ' + params().text()));
  if (recipe.method->model(recipe.params).own_classifier) return own;
  return fmt::format("{} on {} {}", own, recipe.classifier.kind->name,
                     recipe.classifier.params.text());
}

void Grid::add_row(Row row, const std::vector<Params>& settings,
                   const std::vector<ClassifierSpec>& classifiers, const DataTraits& data) {
  std::unordered_set<int> listed;
  for (const ClassifierSpec& classifier : classifiers) {
    for (const Params& setting : settings) {
      const Recipe recipe{.method = row.method, .params = setting, .classifier = classifier};
      std::optional<Unsuitability> fault = unsuitability(*row.method, setting, row.name, data);
      if (!fault && !row.method->model(setting).own_classifier)
        fault = unsuitability(classifier, classifier.kind->name, data);
      if (fault && !row.unsuitable) row.unsuitable = fault->cause;
      if (fault || unsuitability(recipe)) continue;
      if (const int trial = add_trial(recipe, row.bootstraps); listed.insert(trial).second)
        row.trials.push_back(trial);
    }
  }
  rows.push_back(std::move(row));
}

void Grid::add_imported_row(const std::string& name) {
  const Method& method = imported_method();
  rows.push_back({.name = name, .label = name, .method = &method, .trials = {count_of(trials)}});
  trials.push_back({.recipe = {.method = &method, .classifier = kinds::no_classifier()},
                    .model = -1,
                    .key = {}});
}

int Grid::add_trial(const Recipe& asked, bool bootstraps) {
  const Method& method = *asked.method;
  ModelSpec spec = method.model(asked.params).with(asked.classifier);
  if (bootstraps && !spec.validation) spec.validation = asked.model().validation;
  const auto [model, new_model] = model_positions_.try_emplace(spec.key(), count_of(models));
  if (new_model) models.push_back(spec);
  Trial trial{.recipe = {.method = &method, .params = asked.params, .classifier = spec.classifier},
              .model = model->second,
              .key = {},
              .bootstraps = bootstraps};
  trial.key = model->first.with(method.name, method.revision, method.library, bootstraps,
                                identity(method.params, trial.params()));
  const auto [position, is_new] = trial_positions_.try_emplace(trial.key, count_of(trials));
  if (is_new) trials.push_back(std::move(trial));
  return position->second;
}

Grid expand_grid(const Job& job, const DataTraits& data) {
  Grid grid;
  for (const MethodGrid& method : job.methods) {
    if (!method.per_classifier) add_job_row(job, method, method.classifiers, "", data, grid);
    for (const std::string& name : method.per_classifier ? method.classifiers : Names{})
      add_job_row(job, method, {name}, "/" + name, data, grid);
  }
  return grid;
}

}  // namespace ordq
