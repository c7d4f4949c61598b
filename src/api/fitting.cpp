#include "api/fitting.hpp"

#include "api/tables.hpp"
#include "classify/kinds/stand_ins.hpp"
#include "core/parallel.hpp"
#include "data/data_options.hpp"
#include "plugin/plugin.hpp"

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
