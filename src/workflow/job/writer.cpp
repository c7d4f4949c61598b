#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "data/data_options.hpp"
#include "workflow/job/job.hpp"
#include "workflow/job/tree.hpp"

namespace ordq {
namespace {

class Writer {
 public:
  void table(const std::string& path) { text_ += fmt::format("\n[{}]\n", path); }

  void value(std::string_view key, const Value& value) {
    text_ += fmt::format("{} = {}\n", key, toml_value(value));
  }
  void integer(std::string_view key, std::int64_t number) { value(key, number); }

  void lines(const std::string& toml) { text_ += toml; }

  /// These leave out what is empty or 0.
  void real(std::string_view key, double number) {
    if (number > 0)
      value(key, number == std::rint(number) ? Value(static_cast<std::int64_t>(number)) : number);
  }
  void count(std::string_view key, int number) {
    if (number > 0) integer(key, number);
  }
  void word(std::string_view key, const std::string& word) {
    if (!word.empty()) value(key, word);
  }
  template <class Values>
  void list(std::string_view key, const Values& values) {
    Names texts;
    for (const auto& entry : values) texts.push_back(toml_value(entry));
    if (!texts.empty()) text_ += fmt::format("{} = [{}]\n", key, fmt::join(texts, ", "));
  }

  /// The axes, and each default that is the same for all settings.
  void grid(const ParamTable& params, const Axes& axes, const PluginKeys& plugin) {
    lines(plugin.toml);
    const std::vector<Params> settings = expand(params, axes);
    for (const Param& param : params) {
      if (position_in(plugin.arguments, param.name)) continue;
      const Value* first = settings.front().find(param.name);
      const auto same = [&](const Params& setting) {
        return setting.has(param.name) && *setting.find(param.name) == *first;
      };
      if (first != nullptr && std::ranges::all_of(settings, same)) {
        value(param.name, *first);
      } else if (const Axis* axis = find_named(axes, param.name)) {
        list(param.name, axis->values);
      }
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void write_data(Writer& out, DataSpec data, const TrainingSpec& training = {}) {
  out.table("data");
  const OptionTable options = data_options(data);
  for (const Option& option : options) {
    if (!option.needs.empty() && find_named(options, option.needs)->values().empty()) continue;
    const std::vector<Value> values = option.values();
    if (option.is_list()) {
      out.list(option.name, values);
    } else if (!values.empty()) {
      out.value(option.name, values.front());
    }
  }
  out.real("train", training.size);
  out.real("train_subset", training.subset);
  out.list("train_prevalences", training.prevalences);
  out.real("label_noise", training.label_noise);
  if (training.leaves_group_out) out.word("split", "leave-one-group-out");
  if (const std::optional<Bins>& bins = data.classes.bins) {
    out.table("data.bins");
    out.integer("count", bins->count);
    out.value("from", bins->from);
    out.value("to", bins->to);
    out.word("outside", bins->drop_outside ? "drop" : "clip");
  }
}

void write_samples(Writer& out, const SampleSpec& samples) {
  out.table("samples");
  out.count("size", samples.size);
  if (samples.size == 0 && samples.size_of_pool) out.word("size", "pool");
  for (const Stage stage : kStages) {
    const StageSpec& spec = samples.stages[stage];
    out.count(name_of(stage), spec.count);
    out.word(name_of(stage) + "_folder", spec.folder);
    out.word(name_of(stage) + "_prevalences", spec.prevalences);
  }
  out.list("protocols", names_of(samples.protocols));
  if (const Protocol* smoothest = find_named(samples.protocols, "app-oq"))
    out.value("app_oq_share", smoothest->to);
  out.value("repeat_items", samples.repeat_items);
  const DrawRules& rules = samples.rules;
  out.integer("min_per_class", rules.min_per_class);
  if (rules.replace) out.value("replace", true);
  if (samples.in_files()) return;
  if (samples.has(Origin::kUniform)) {
    if (rules.concentration != 1) out.value("concentration", rules.concentration);
    out.real("margin", rules.margin);
  }
  if (samples.has(Origin::kGrid)) {
    out.integer("grid_points", samples.grid_points);
    out.integer("grid_repeats", samples.grid_repeats);
  }
  if (samples.has(Origin::kGroups)) out.integer("min_size", samples.min_size);
}

void write_row(Writer& out, const MethodGrid& grid, const Names& classifiers) {
  out.table("methods." + toml_key(grid.name));
  if (!grid.estimates.empty()) return out.word("estimates", grid.estimates);
  if (grid.name != grid.method->name && grid.plugin.toml.empty())
    out.word("method", grid.method->name);
  const bool has_own_grid = grid.method->own_grid != nullptr;
  if (has_own_grid || grid.classifiers != classifiers) out.list("classifiers", grid.classifiers);
  if (grid.per_classifier) out.value("per_classifier", true);
  if (grid.intervals) out.value("intervals", true);
  if (!has_own_grid) return out.grid(grid.method->params, grid.axes, grid.plugin);
  // A default that was written out would replace an axis of that grid.
  for (const Axis& axis : grid.axes) out.list(axis.name, axis.values);
}

}  // namespace

std::string to_toml(const DataSpec& data) {
  Writer out;
  write_data(out, data);
  return out.text();
}

std::string to_toml(const Job& job) {
  Writer out;
  out.word("name", job.name);
  out.integer("seed", job.seed);
  out.integer("repeats", job.repeats);
  write_data(out, job.data, job.training);
  write_samples(out, job.samples);
  out.table("select");
  out.list("measure", names_of(job.selection));
  if (job.refit) out.value("refit", true);
  for (const ClassifierGrid& grid : job.classifiers) {
    out.table("classifiers." + toml_key(grid.name));
    if (grid.name != grid.kind->name && grid.plugin.toml.empty())
      out.word("classifier", grid.kind->name);
    out.grid(grid.kind->params, grid.axes, grid.plugin);
  }
  for (const MethodGrid& grid : job.methods) write_row(out, grid, names_of(job.classifiers));
  return out.text();
}

}  // namespace ordq
