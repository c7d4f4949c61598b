#include "api/fitting.hpp"

#include "api/tables.hpp"
#include "classify/kinds/stand_ins.hpp"
#include "core/parallel.hpp"
#include "data/data_options.hpp"
#include "plugin/plugin.hpp"
#include "workflow/fit/gold_rows.hpp"

namespace ordq::api {
namespace {

using Reader = std::function<Dataset(const DataSpec& spec, Notices& notices)>;

void check_settings(FitSettings& settings) {
  Problems problems;
  check_options(fit_options, settings, problems);
  check_class_rule(settings.data.classes, {}, problems);
  problems.throw_if_any();
}

Fitted fit_source(FitSettings settings, const Reader& read, const Listener& tell) {
  check_settings(settings);
  FitRequest& request = settings.request;
  DataSpec& spec = settings.data;
  if (spec.terms.tokens.empty()) spec.terms.tokens = kAnyScript;
  if (!settings.posteriors.empty()) {
    request.scores = FitRequest::Scores::kPosteriors;
    spec.features = settings.posteriors;
  }
  // Report a bad recipe before a long read. With predictions, the recipe depends on the data.
  if (spec.predictions.empty()) static_cast<void>(asked_recipe(request));
  // The reader's notices wait until the input has passed all checks, so that an error stands alone.
  Notices notices;
  const auto data = std::make_shared<const Dataset>(read(spec, notices));
  // One column of predictions is counted, and several are the features of a classifier.
  if (!spec.predictions.empty() && data->text_column >= 0)
    request.scores = FitRequest::Scores::kPredictions;
  if (!data->info.ordered && !spec.classes.ordered && data->info.classes.size() > 2)
    notices.push_back(
        note("the classes are taken to have no order; if they have one, list them with " +
             option("classes")));
  const auto tell_all = [&](const Notices& more) {
    tell(std::exchange(notices, {}));
    tell(more);
  };
  try {
    return {.data = data, .outcome = fit_request(request, data, spec, tell_all)};
  } catch (const std::runtime_error& error) {
    refuse_if_not_exportable(error.what());
    throw;
  }
}

/// The labels are the last column.
void describe_columns(const Data& data, DataSpec& spec) {
  const TableHeader header = header_of(data);
  spec.path = header.place.file;
  spec.csv.header = !header.numbered;
  spec.label = header.names.back();
  // With a text column, other columns are features only if they are listed.
  if (!spec.text.empty()) spec.features = other_columns(header, spec);
}

Reader reader_of(const Data& data, const Names& labels) {
  return [&](const DataSpec& spec, Notices& notices) {
    SourceTable source = plan_source(header_of(data), spec, {}, notices);
    source.table = table_of(data, &labels, source.plan);
    return dataset_of(std::move(source), spec, {}, notices);
  };
}

Fitted fit_gold(const TableHeader& header, const PartReader& read, FitSettings settings,
                const Questions& questions, const Listener& tell) {
  settings.request.assesses = false;
  settings.data.weight = questions.weight;
  // Each gold row needs a held-out score.
  if (FitRequest& request = settings.request; !request.method.empty()) {
    const AskedRecipe asked = asked_recipe(request);
    if (asked.recipe.params.has("holdout") && !asked.given.has("holdout") &&
        !asked.given.has("folds"))
      request.params.emplace_back("folds=5");
  }
  const auto reader = [&](const DataSpec& spec, Notices& notices) {
    return gold_rows_of(header, read, spec, questions, notices);
  };
  return fit_source(settings, reader, tell);
}

}  // namespace

Fitted fit_file(const FitSettings& settings, const Listener& tell) {
  const FitRequest& request = settings.request;
  const auto read = [&](const DataSpec& checked, Notices& notices) {
    Places places;
    places.set("", {.file = checked.path});
    Dataset data;
    for_each_monitored(
        1, 1, [&](int) { data = load_dataset(checked, Key().with(request.seed), places, notices); },
        "reading", request.monitor);
    return data;
  };
  return fit_source(settings, read, tell);
}

Fitted fit_columns(const Data& data, const Names& labels, FitSettings settings,
                   const Listener& tell) {
  describe_columns(data, settings.data);
  return fit_source(settings, reader_of(data, labels), tell);
}

Fitted fit_gold_files(const Names& files, FitSettings settings, const Questions& questions,
                      const Listener& tell) {
  DataSpec& spec = settings.data;
  spec.path = files.front();
  spec.label = questions.gold;
  spec.indicators = questions.gold_columns;
  // Any column that the file must have helps to find its header.
  Names known{spec.label, spec.text};
  for (const Names& columns : {settings.posteriors, spec.features, spec.predictions})
    known.push_back(columns.empty() ? "" : parts_of(columns.front(), ',').front());
  std::erase(known, "");
  Names wanted = named_columns(spec);
  std::ranges::copy(settings.posteriors, std::back_inserter(wanted));
  wanted.insert(wanted.end(), {questions.weight, questions.gold_probability});
  TableHeader header = format_of(spec.path, spec.format)
                           .open({.path = spec.path,
                                  .known = {.name = known.front(), .may_stand_alone = true},
                                  .csv = spec.csv,
                                  .table = spec.table,
                                  .wanted = wanted})
                           ->header();
  if (spec.label.empty()) {
    spec.label = header.numbered ? std::to_string(header.names.size() + 1) : "gold";
    while (position_in(header.names, spec.label, casefold)) spec.label += '_';
    header.names.push_back(spec.label);
  }
  const auto read = [&](const ColumnPlan& plan, const std::function<void(Table)>& take) {
    for (const std::string& file : files) read_parts_alike(file, plan, spec, take);
  };
  return fit_gold(header, read, settings, questions, tell);
}

Fitted fit_gold_columns(const Data& data, const Names& labels, FitSettings settings,
                        const Questions& questions, const Listener& tell) {
  DataSpec& spec = settings.data;
  spec.weight = questions.weight;
  describe_columns(data, spec);
  if (spec.predictions.empty() && settings.posteriors.empty()) {
    spec.features = other_columns(header_of(data), spec);
    std::erase(spec.features, questions.gold_probability);
  }
  const auto read = [&](const ColumnPlan& plan, const std::function<void(Table)>& take) {
    take(table_of(data, questions.gold_file.empty() ? &labels : nullptr, plan));
  };
  return fit_gold(header_of(data), read, settings, questions, tell);
}

bool takes_sparse(const FitRequest& request) {
  if (kinds::names_plugin(request.classifier)) return true;  // Only its fit can tell.
  const ClassifierSpec classifier = asked_recipe(request).recipe.classifier;
  return classifier.kind == nullptr || classifier.kind->takes_sparse(classifier.params);
}

Folds folds_of(const Names& labels, const Names& groups, const FitSettings& settings, int count) {
  const Items rows = all_items(count_of(labels));
  Data data{.columns = {{.name = "item", .values = Reals(rows.begin(), rows.end())}}};
  FitSettings reduced{
      .data = {.classes = settings.data.classes, .group = groups.empty() ? "" : "group"}};
  if (!groups.empty()) data.columns.push_back({.name = reduced.data.group, .values = groups});
  check_settings(reduced);
  describe_columns(data, reduced.data);
  Notices ignored;
  DatasetInfo info = reader_of(data, labels)(reduced.data, ignored).info;
  std::vector<Part> parts =
      divide(info.strata(), {.folds = count}, Key().with(settings.request.seed));
  if (info.labels.size() < labels.size())
    throw InputError("some labels are blank", {}, "leave those items out");
  return {.classes = std::move(info.classes),
          .labels = std::move(info.labels),
          .parts = std::move(parts)};
}

}  // namespace ordq::api
