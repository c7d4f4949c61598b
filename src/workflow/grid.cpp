#include "workflow/grid.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "classify/kinds/stand_ins.hpp"
#include "infer/question_options.hpp"
#include "workflow/suitability.hpp"

namespace ordq {
namespace {

Key key_of(Questions questions) {
  Key key = Key().with(questions.has_ordered_classes, questions.picks, questions.aimed_class);
  for (const Option& option : question_options(questions)) {
    for (const Value& value : option.values()) key = key.with(option.name, to_text(value));
  }
  return key;
}

/// Gold labels and pooling need the labelled set of a model file, and the bootstrap needs some.
ModelSpec model_for(const Recipe& recipe, const Questions& questions) {
  if (needs_inference(questions) && recipe.method->plugin.empty()) return recipe.model();
  ModelSpec spec = recipe.method->model(recipe.params).with(recipe.classifier);
  if (questions.intervals && !spec.validation) spec.validation = recipe.model().validation;
  return spec;
}

int aimed_class(const Job& job, const MethodGrid& row, const KnownValues& classes) {
  const std::optional<int> found = classes.find(row.pick_class);
  if (!found)
    throw InputError(ticked(row.pick_class) + " is not a class",
                     job.places.of("methods." + row.name + ".estimate.pick_class"),
                     suggest(row.pick_class, classes.names(), "aim at one of"));
  return *found;
}

void add_job_row(const Job& job, const MethodGrid& source, const Names& classifiers,
                 const std::string& suffix, const DataTraits& data, Grid& grid) {
  const Method& method = *source.method;
  Row row{.name = source.name + suffix,
          .label = source.label() + suffix,
          .method = &method,
          .questions = job.questions_of(source),
          .learns_from_samples = source.plugin.asks("samples")};
  if (find_named(grid.rows, row.name) != nullptr) {
    throw InputError(fmt::format("two rows are named {}", ticked(row.name)),
                     job.places.of("methods." + source.name), "rename one of them");
  }
  if (&method == &imported_method() || &method == &fit_method()) {
    std::vector<Params> settings = expand(method.params, source.axes);
    const auto lacks_groups = [&](const Params& setting) {
      return &method == &fit_method() && setting.flag("use_groups") && job.data.group.empty();
    };
    if (std::erase_if(settings, lacks_groups) > 0) row.unsuitable = "`use_groups` needs a `group`";
    return grid.add_row(row, settings, {kinds::no_classifier()},
                        {.ordered = data.ordered, .classes = data.classes});
  }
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
  row.questions.has_ordered_classes = data.ordered && data.classes > 2;
  std::unordered_set<int> listed;
  for (const ClassifierSpec& classifier : classifiers) {
    for (const Params& setting : settings) {
      const Recipe recipe{.method = row.method, .params = setting, .classifier = classifier};
      std::optional<Unsuitability> fault = unsuitability(*row.method, setting, row.name, data);
      if (!fault && !row.method->model(setting).own_classifier)
        fault = unsuitability(classifier, classifier.kind->name, data);
      if (fault && !row.unsuitable) row.unsuitable = fault->cause;
      if (fault || unsuitability(recipe)) continue;
      if (const int trial = add_trial(recipe, row); listed.insert(trial).second)
        row.trials.push_back(trial);
    }
  }
  rows.push_back(std::move(row));
}

int Grid::add_model(const GridModel& model) {
  const auto [position, is_new] =
      model_positions_.try_emplace(model.spec.key().with(model.resampled), count_of(models));
  if (is_new) models.push_back(model);
  return position->second;
}

int Grid::add_trial(const Recipe& asked, const Row& row) {
  const Method& method = *asked.method;
  const Questions& questions = row.questions;
  const ModelSpec spec = model_for(asked, questions);
  Trial trial{.recipe = {.method = &method, .params = asked.params, .classifier = spec.classifier},
              .model = -1,
              .key = {},
              .questions = questions,
              .learns_from_samples = row.learns_from_samples};
  trial.key = spec.key().with(method.name, method.revision, method.library, key_of(questions),
                              identity(method.params, trial.params()));
  if (trial.is_imported()) {
    trial.key = trial.key.with(row.name);
  } else if (!trial.runs_fit()) {
    trial.model = add_model(
        {.spec = spec, .resampled = !questions.weight.empty() && needs_resampling(method)});
  }
  const auto [position, is_new] = trial_positions_.try_emplace(trial.key, count_of(trials));
  if (is_new) trials.push_back(std::move(trial));
  return position->second;
}

Grid expand_grid(const Job& job, const DataTraits& data, const KnownValues& classes) {
  Grid grid;
  for (MethodGrid method : job.methods) {
    if (!method.pick_class.empty())
      method.questions.aimed_class = aimed_class(job, method, classes);
    if (!method.per_classifier) add_job_row(job, method, method.classifiers, "", data, grid);
    for (const std::string& name : method.per_classifier ? method.classifiers : Names{})
      add_job_row(job, method, {name}, "/" + name, data, grid);
  }
  return grid;
}

}  // namespace ordq
