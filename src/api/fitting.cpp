#include "api/fitting.hpp"

#include "api/options.hpp"
#include "api/tables.hpp"
#include "core/parallel.hpp"
#include "data/data_options.hpp"

namespace ordq::api {
namespace {

using Reader = std::function<Dataset(const DataSpec& spec, Notices& notices)>;

void check_spec(DataSpec& spec) {
  Problems problems;
  check_class_rule(spec.classes, {}, problems);
  if (!spec.classes.cuts.empty() && !spec.classes.classes.empty())
    problems.add(option("cuts") + " and " + option("classes") + " exclude each other", {},
                 "remove one of them");
  if (!spec.encoder.empty() && spec.text.empty())
    problems.add(option("encoder") + " reads a column of text", {},
                 "name it with " + option("text"));
  if (spec.terms.tfidf && spec.encoder.empty())
    problems.add("without TF-IDF, a text needs a pretrained encoder", {},
                 "add " + option("encoder"));
  problems.throw_if_any();
}

Fitted fit_source(FitRequest request, DataSpec spec, const Reader& read, const Listener& tell) {
  // Its faults need not wait for the reading, unless they depend on the number of predictions.
  if (spec.predictions.empty()) static_cast<void>(asked_recipe(request));
  check_spec(spec);
  // They are held back until nothing can be refused, so that an error stands alone.
  Notices notices;
  const auto data = std::make_shared<const Dataset>(read(spec, notices));
  // One column of predictions is counted, and several are the features of a classifier.
  if (!spec.predictions.empty() && data->text_column >= 0)
    request.scores = FitRequest::Scores::kPredictions;
  if (!data->info.ordered && !spec.classes.ordered && data->info.classes.size() > 2)
    notices.push_back(
        note("the classes are taken to have no order; if they have one, list them with " +
             option("classes")));
  return {.data = data, .outcome = fit_request(request, data, spec, [&](const Notices& more) {
                          tell(std::exchange(notices, {}));
                          tell(more);
                        })};
}

Reader reader_of(const Data& data, const Names& labels) {
  return [&](const DataSpec& spec, Notices& notices) {
    SourceTable source = plan_source(header_of(data), spec, {}, notices);
    source.table = table_of(data, &labels, source.plan);
    return dataset_of(std::move(source), spec, {}, notices);
  };
}

}  // namespace

Fitted fit_file(const FitRequest& request, const DataSpec& spec, const Listener& tell) {
  const auto read = [&](const DataSpec& checked, Notices& notices) {
    Places places;
    places.set("", {.file = checked.path});
    Dataset data;
    for_each_monitored(
        1, 1, [&](int) { data = load_dataset(checked, Key().with(request.seed), places, notices); },
        "reading", request.monitor);
    return data;
  };
  return fit_source(request, spec, read, tell);
}

Fitted fit_columns(const Data& data, const Names& labels, const Options& options,
                   const Listener& tell) {
  return fit_source(request_of(options), spec_of(header_of(data), options), reader_of(data, labels),
                    tell);
}

bool takes_sparse(const Options& options) {
  const ClassifierSpec classifier = asked_recipe(request_of(options)).recipe.classifier;
  return classifier.kind == nullptr || classifier.kind->takes_sparse(classifier.params);
}

Folds folds_of(const Names& labels, const Names& groups, Options options, int count) {
  const Items rows = all_items(count_of(labels));
  Data data{.columns = {{.name = "item", .values = Reals(rows.begin(), rows.end())}}};
  options.group = groups.empty() ? "" : "group";
  if (!groups.empty()) data.columns.push_back({.name = options.group, .values = groups});
  DataSpec spec = spec_of(header_of(data), options);
  check_spec(spec);
  Notices ignored;
  DatasetInfo info = reader_of(data, labels)(spec, ignored).info;
  std::vector<Part> parts = divide(info.strata(), {.folds = count}, Key().with(options.seed));
  if (info.labels.size() < labels.size())
    throw InputError("some labels are blank", {}, "leave those items out");
  return {.classes = std::move(info.classes),
          .labels = std::move(info.labels),
          .parts = std::move(parts)};
}

}  // namespace ordq::api
