#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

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

  /// These leave out what is empty or 0.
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
  void grid(const ParamTable& params, const Axes& axes) {
    const std::vector<Params> settings = expand(params, axes);
    for (const Param& param : params) {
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

/// Writes one option of [data], unless it is not set.
struct OptionWriter {
  Writer& out;
  const std::string& key;

  void operator()(const std::string* word) const { out.word(key, *word); }
  void operator()(ColumnName column) const { out.word(key, *column); }
  void operator()(const int* number) const { out.count(key, *number); }
  void operator()(const bool* flag) const { out.value(key, *flag); }
  void operator()(const std::optional<bool>* flag) const {
    if (*flag) out.value(key, **flag);
  }
  void operator()(const std::optional<char>* mark) const {
    if (*mark) out.value(key, std::string(1, **mark));
  }
  template <class Entry>
  void operator()(const std::vector<Entry>* list) const {
    out.list(key, *list);
  }
};

void write_data(Writer& out, DataSpec data) {
  out.table("data");
  for (const DataOption& option : data_options()) {
    if (option.needs.empty() || is_given(*find_named(data_options(), option.needs), data))
      std::visit(OptionWriter{.out = out, .key = option.name}, option.field(data));
  }
  if (const std::optional<Bins>& bins = data.classes.bins) {
    out.table("data.bins");
    out.integer("count", bins->count);
    out.value("from", bins->from);
    out.value("to", bins->to);
    out.word("outside", bins->drop_outside ? "drop" : "clip");
  }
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
  write_data(out, job.data);

  out.table("samples");
  out.count("size", job.samples.size);
  for (const Stage stage : kStages) {
    const StageSpec& spec = job.samples.stages[stage];
    out.count(name_of(stage), spec.count);
    out.word(name_of(stage) + "_folder", spec.folder);
    out.word(name_of(stage) + "_prevalences", spec.prevalences);
  }
  out.list("protocols", names_of(job.samples.protocols));
  if (const Protocol* smoothest = find_named(job.samples.protocols, "app-oq"))
    out.value("app_oq_share", smoothest->to);
  out.value("repeat_items", job.samples.repeat_items);
  out.integer("min_per_class", job.samples.min_per_class);
  out.table("select");
  out.list("measure", names_of(job.selection));

  for (const ClassifierGrid& grid : job.classifiers) {
    out.table("classifiers." + toml_key(grid.name));
    if (grid.name != grid.kind->name) out.word("classifier", grid.kind->name);
    out.grid(grid.kind->params, grid.axes);
  }
  for (const MethodGrid& grid : job.methods) {
    out.table("methods." + toml_key(grid.name));
    if (grid.name != grid.method->name) out.word("method", grid.method->name);
    const bool has_own_grid = grid.method->own_grid != nullptr;
    if (has_own_grid || grid.classifiers != names_of(job.classifiers))
      out.list("classifiers", grid.classifiers);
    if (grid.per_classifier) out.value("per_classifier", true);
    if (has_own_grid) {  // A default that was written out would replace an axis of that grid.
      for (const Axis& axis : grid.axes) out.list(axis.name, axis.values);
    } else {
      out.grid(grid.method->params, grid.axes);
    }
  }
  return out.text();
}

}  // namespace ordq
