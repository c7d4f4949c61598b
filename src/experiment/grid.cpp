#include "experiment/grid.hpp"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

namespace ordq {
namespace {

class GridBuilder {
 public:
  GridBuilder(const Job& job, const DataTraits& data) : job_(job), data_(data) {}

  void add_row(const MethodGrid& source, const Names& classifiers, const std::string& suffix) {
    Row row{
        .name = source.name + suffix, .label = source.label() + suffix, .method = source.method};
    if (find_named(grid_.rows, row.name) != nullptr) {
      throw InputError(fmt::format("two rows are named {}", ticked(row.name)),
                       job_.places.of("methods." + source.name), "rename one of them");
    }
    const Method& method = *source.method;
    OwnGrid own = method.own_grid != nullptr ? method.own_grid(data_) : OwnGrid{};
    if (!classifiers.empty()) own.classifiers = settings_of(classifiers);
    const std::vector<Params> settings = expand(method.params, completed(source.axes, own.axes));
    std::unordered_set<int> listed;
    for (const ClassifierSpec& classifier : own.classifiers) {
      for (const Params& params : settings) {
        const bool served = classifier.kind->gives_posteriors || !method.needs_posteriors(params);
        if (!served && !method.model(params).own_classifier) continue;
        const int trial = add_trial(method, params, classifier);
        if (listed.insert(trial).second) row.trials.push_back(trial);
      }
    }
    grid_.rows.push_back(std::move(row));
  }

  Grid finish() && { return std::move(grid_); }

 private:
  [[nodiscard]] std::vector<ClassifierSpec> settings_of(const Names& classifiers) const {
    std::vector<ClassifierSpec> specs;
    for (const std::string& name : classifiers) {
      const ClassifierGrid& grid = *find_named(job_.classifiers, name);
      for (const Params& params : expand(grid.kind->params, grid.axes))
        specs.push_back({.kind = grid.kind, .params = params});
    }
    return specs;
  }

  int add_trial(const Method& method, const Params& setting, const ClassifierSpec& classifier) {
    const ModelSpec spec = method.model(setting).with(classifier);
    const Params params = method.effective(setting, classifier);
    const auto [model, new_model] = models_.try_emplace(spec.key(), count_of(grid_.models));
    if (new_model) grid_.models.push_back(spec);
    const Key key = model->first.with(method.name, identity(method.params, params));
    const auto [trial, new_trial] = trials_.try_emplace(key, count_of(grid_.trials));
    if (new_trial) {
      grid_.trials.push_back(
          {.method = &method, .params = params, .model = model->second, .key = key});
    }
    return trial->second;
  }

  const Job& job_;
  DataTraits data_;
  Grid grid_;
  std::unordered_map<Key, int> models_;
  std::unordered_map<Key, int> trials_;
};

}  // namespace

Grid expand_grid(const Job& job, const DataTraits& data) {
  GridBuilder builder(job, data);
  for (const MethodGrid& method : job.methods) {
    if (!method.per_classifier) {
      builder.add_row(method, method.classifiers, "");
      continue;
    }
    for (const std::string& name : method.classifiers) builder.add_row(method, {name}, "/" + name);
  }
  Grid grid = std::move(builder).finish();
  if (grid.trials.empty()) {
    throw InputError(
        "every method needs posteriors, and no classifier gives them", job.places.of("classifiers"),
        "add a classifier such as `lr`, or a method that counts labels, such as `acc`");
  }
  return grid;
}

std::string describe(const Grid& grid, int trial) {
  const Trial& described = grid.trials[trial];
  const ClassifierSpec& classifier = grid.models[described.model].classifier;
  return fmt::format("{} on {} {}", trim(described.method->name + ' ' + described.params.text()),
                     classifier.kind->name, classifier.params.text());
}

}  // namespace ordq
