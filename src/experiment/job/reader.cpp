#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "data/text_file.hpp"
#include "experiment/job/section.hpp"

namespace ordq {
namespace {

constexpr double kMostTrials = 100'000;

constexpr double kMostRepeats = 1000;
constexpr double kMostGeneratedRows = 10'000'000;

Param text_param(std::string name, std::string fallback = "") {
  return {.name = std::move(name), .fallback = std::move(fallback)};
}

/// Names go into tables and files, on one line.
void check_name(JobSection& section, const std::string& key, const std::string& name) {
  if (!trim(name).empty() && std::ranges::none_of(name, [](unsigned char c) { return c < ' '; }))
    return;
  section.reject(key, fmt::format("{} cannot be a name", ticked(name)), "give one line of text");
}

/// The entries of `known` that the key lists.
template <class Entry>
std::vector<Entry> read_choices(JobSection& section, std::string key,
                                const std::vector<Entry>& known) {
  std::vector<Entry> chosen;
  for (const Value& name : section.values(choice_param(std::move(key), names_of(known)))) {
    chosen.push_back(*find_named(known, to_text(name)));
  }
  return chosen;
}

Bins read_bins(JobSection section) {
  const Bins bins{
      .count = section.integer(integer_param("count", 10, {.low = 2, .high = kMostClasses})),
      .from = section.real(real_param("from", 0, {})),
      .to = section.real(real_param("to", 1, {})),
      .drop_outside = section.word(choice_param("outside", {"clip", "drop"})) == "drop"};
  if (!section.has("from") || !section.has("to") || bins.from >= bins.to) {
    section.reject("", "`bins` needs a `from` that is below its `to`",
                   "for example `bins = { count = 10, from = 0, to = 30 }`");
  }
  section.reject_unknown_keys();
  return bins;
}

ClassRule read_class_rule(JobSection& data) {
  ClassRule rule{.classes = data.names("classes")};
  if (JobSection bins = data.section("bins"); data.has("bins"))
    rule.bins = read_bins(std::move(bins));
  for (const Value& cut : data.values(real_param("cuts", 0, {})))
    rule.cuts.push_back(std::get<double>(cut));
  if (!std::ranges::is_sorted(rule.cuts))
    data.reject("cuts", "the cuts do not ascend", "sort them");
  if (std::max(rule.cuts.size() + 1, rule.classes.size()) > kMostClasses) {
    data.reject(rule.cuts.empty() ? "classes" : "cuts",
                fmt::format("there are more than {} classes", kMostClasses), "merge some");
  }
  if (const bool ordered = data.flag(flag_param("ordered", true)); data.has("ordered"))
    rule.ordered = ordered;
  data.allow_one_of({"bins", "cuts", "classes"});
  return rule;
}

std::optional<char> read_mark(JobSection& data, const std::string& key, std::string_view allowed) {
  const std::string mark = data.word(text_param(key));
  if (mark.empty()) return std::nullopt;
  if (mark.size() == 1 && allowed.find(mark.front()) != std::string_view::npos) return mark.front();
  Names choices;
  for (const char choice : allowed) choices.push_back(toml_value(std::string(1, choice)));
  data.reject(key, fmt::format("`{}` cannot be {}", key, ticked(mark)),
              "give " + listed(choices, "or"));
  return std::nullopt;
}

DataSpec read_data(JobSection data) {
  const std::string generator = data.word(choice_param("generator", {"friedman"}));
  const std::string format = data.word(choice_param("format", names_of(all_formats())));
  DataSpec spec{.path = data.word(text_param("path")),
                .validation_path = data.word(text_param("validation_path")),
                .test_path = data.word(text_param("test_path")),
                .label_path = data.word(text_param("label_path")),
                .generator = data.has("generator") ? generator : "",
                .generated_rows = data.integer(
                    integer_param("rows", 40768, {.low = 1, .high = kMostGeneratedRows})),
                .format = data.has("format") ? format : "",
                .table = data.word(text_param("table")),
                .csv = {.header = data.flag(flag_param("header", true)),
                        .separator = read_mark(data, "separator", ",;\t|: "),
                        .decimal = read_mark(data, "decimal", ".,")},
                .label = data.single_name("label"),
                .classes = read_class_rule(data),
                .label_map = data.word(text_param("label_map")),
                .features = data.names("features"),
                .drop = data.names("drop"),
                .categorical = data.names("categorical"),
                .group = data.single_name("group"),
                .pool = data.single_name("pool"),
                .holdout = data.single_name("holdout"),
                .text = data.single_name("text"),
                .terms = {.min_df = data.integer(integer_param("min_df", TextOptions{}.min_df,
                                                               {.low = 1, .high = 1e9})),
                          .ngrams = data.integer(integer_param("ngrams", TextOptions{}.ngrams,
                                                               {.low = 1, .high = 2}))},
                .train = data.integer(integer_param("train", 0, {.low = 2, .high = 2e9})),
                .standardize = data.flag(flag_param("standardize", true))};
  const std::string_view kind = format_of(spec.path, spec.format).name;
  if (spec.label.empty() &&
      (!spec.label_path.empty() || kind == "svmlight" || kind == "labelled-text"))
    spec.label = "label";
  if (!spec.label_path.empty() && kind != "npy")
    data.reject("label_path", "`label_path` is for a NumPy matrix only",
                "name a column with `label`");

  if (spec.validation_path.empty() != spec.test_path.empty())
    data.reject("", "`validation_path` and `test_path` need each other",
                "give all three pools, or `path` alone");
  for (const char* key : {"train", "pool", "label_path", "generator"})
    data.allow_one_of({key, "test_path"});
  if (kind == "csv" && spec.csv.header && data.holds_number("label")) {
    data.reject("label", "`label` is a column number, but the file is said to have a header",
                "give the column's name in quotes, or set `header = false`");
  }
  data.allow_one_of({"path", "generator"});
  data.allow_one_of({"path", "rows"});
  data.allow_one_of({"features", "drop"});
  if (!spec.label_map.empty()) data.allow_one_of({"classes", "label_map"});
  data.reject_unknown_keys();
  return spec;
}

StageSpec read_stage(JobSection& samples, const std::string& stage) {
  return {.count = samples.integer(integer_param(stage, 0, {.low = 1, .high = kMostSamples})),
          .folder = samples.word(text_param(stage + "_folder")),
          .prevalences = samples.word(text_param(stage + "_prevalences"))};
}

/// Samples are all in files or all drawn, and validation cannot do without their true shares.
void check_sample_sources(JobSection& samples, const SampleSpec& spec) {
  const auto need = [&](bool wanted, const std::string& value, const std::string& key,
                        const std::string& by) {
    if (!wanted || !value.empty()) return;
    samples.reject(by, fmt::format("`{}` needs `{}`", by, key),
                   fmt::format("add `{}` under [samples]", key));
  };
  const auto& [validation, test] = spec.stages;
  need(spec.in_files(), validation.prevalences, "validation_prevalences", "validation_folder");
  need(!test.folder.empty(), validation.folder, "validation_folder", "test_folder");
  need(spec.in_files() && !test.prevalences.empty(), test.folder, "test_folder",
       "test_prevalences");
  if (spec.in_files()) return;
  const bool listed = std::ranges::count(spec.protocols, Origin::kListed, &Protocol::origin) > 0;
  for (const Stage stage : kStages) {
    const std::string key = name_of(stage) + "_prevalences";
    if (listed && spec.stages[stage].prevalences.empty())
      samples.reject("protocols", fmt::format("protocol `given` needs `{}`", key),
                     "add it under [samples]");
    if (!listed && !spec.stages[stage].prevalences.empty())
      samples.reject(key, fmt::format("no protocol uses `{}`", key), "add `given` to `protocols`");
  }
}

SampleSpec read_samples(JobSection samples) {
  SampleSpec spec{
      .size = samples.integer(integer_param("size", 0, {.low = 1, .high = kMostSampleSize})),
      .stages = {.validation = read_stage(samples, "validation"),
                 .test = read_stage(samples, "test")},
      .protocols = read_choices(samples, "protocols", all_protocols()),
      .repeat_items = samples.flag(flag_param("repeat_items", false)),
      .min_per_class =
          samples.integer(integer_param("min_per_class", 0, {.low = 0, .high = kMostSampleSize}))};
  if (spec.protocols.empty()) {
    const bool given =
        !spec.stages.validation.prevalences.empty() || !spec.stages.test.prevalences.empty();
    spec.protocols.push_back(*find_named(all_protocols(), given ? "given" : "app"));
  }
  const Protocol& smoothest = *find_named(all_protocols(), "app-oq");
  const double share = samples.real(
      real_param("app_oq_share", smoothest.to, {.low = 0, .high = 1, .open_low = true}));
  for (Protocol& protocol : spec.protocols) {
    if (protocol.name == smoothest.name) protocol.to = share;
  }
  check_sample_sources(samples, spec);
  samples.reject_unknown_keys();
  return spec;
}

std::vector<ClassifierGrid> read_classifiers(JobSection all) {
  std::vector<ClassifierGrid> grids;
  for (JobSection& section : all.subsections("classifier")) {
    check_name(section, "", section.name());
    const std::string kind = section.word(text_param("classifier", section.name()));
    ClassifierGrid& grid = grids.emplace_back(
        ClassifierGrid{.name = section.name(), .kind = find_named(all_classifiers(), fold(kind))});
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

std::vector<MethodGrid> read_methods(JobSection all,
                                     const std::vector<ClassifierGrid>& classifiers) {
  const Names classifier_names = names_of(classifiers);
  std::vector<MethodGrid> grids;
  double trials = 0;
  for (JobSection& section : all.subsections("method")) {
    check_name(section, "", section.name());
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

/// Comes last and alone: a key that seems to be missing is most often misspelt.
void require_essentials(const Job& job) {
  Problems problems;
  if (job.data.path.empty() && job.data.generator.empty()) {
    problems.add("the job names no data", job.places.of("data.path"),
                 "add `path = \"FILE.csv\"` under [data]");
  }
  if (job.data.label.empty()) {
    problems.add("the job names no label", job.places.of("data.label"),
                 "add `label = \"COLUMN\"` under [data]");
  }
  if (job.samples.in_files() && job.data.train > 0) {
    problems.add("`train` has no use where the samples are files", job.places.of("data.train"),
                 "remove it; all labelled rows train");
  }
  if (job.methods.empty()) {
    problems.add("the job has no method", job.places.of("methods"),
                 "add a table such as [methods.sld]; `ordq methods` lists them");
  }
  problems.throw_if_any();
}

}  // namespace

Job parse_job(std::string_view text, const std::string& path, const Names& overrides) {
  const JobNode tree = parse_job_tree(text, path, overrides);
  Job job;
  Problems problems;
  JobSection root(tree, "", "a job", job.places, problems);
  job.name = root.word(text_param("name", std::filesystem::path(path).stem()));
  check_name(root, "name", job.name);
  job.seed = std::get<std::int64_t>(root.value(integer_param("seed", 1, {})));
  job.repeats = root.integer(integer_param("repeats", 1, {.low = 1, .high = kMostRepeats}));
  job.data = read_data(root.section("data"));
  job.data.folder = std::filesystem::path(path).parent_path();
  job.samples = read_samples(root.section("samples"));
  JobSection select = root.section("select");
  job.selection = read_choices(select, "measure", all_measures());
  select.reject_unknown_keys();
  job.classifiers = read_classifiers(root.section("classifiers"));
  job.methods = read_methods(root.section("methods"), job.classifiers);
  root.reject_unknown_keys();
  problems.throw_if_any();
  require_essentials(job);
  return job;
}

Job read_job(const std::string& path, const Names& overrides) {
  const TextFile file(path);
  if (!file.complete()) {
    throw InputError("the job file is larger than 2 MiB", {.file = path},
                     "give the TOML file that describes the study, not its data");
  }
  return parse_job(file.text(), path, overrides);
}

}  // namespace ordq
