#include "api/estimation.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "data/unlabelled.hpp"
#include "infer/sample_names.hpp"

namespace ordq::api {
namespace {

DataSpec reading_spec(DataSpec spec, const DataSpec& given) {
  if (!given.format.empty()) spec.format = given.format;
  if (given.csv.separator) spec.csv.separator = given.csv.separator;
  if (given.csv.decimal) spec.csv.decimal = given.csv.decimal;
  return spec;
}

}  // namespace

void Estimation::add(const Rows& rows, const Partition& samples) {
  estimator_.add(rows, samples, sums_);
  missing_ += rows.missing();
  other_answers_ += quantifier_.preprocessor.count_other_answers(rows);
}

Names Estimation::notes() const {
  Names found;
  if (missing_ > 0) found.push_back(filled_in(missing_));
  if (other_answers_.count > 0) found.push_back(other_answers_.text());
  return found;
}

std::vector<SampleEstimate> estimate_files(const Quantifier& quantifier,
                                           const EstimateRequest& request, Notices& notices) {
  const Dataset& layout = quantifier.preprocessor.layout;
  const bool by_file = request.by.empty();
  const UnlabelledReader reader(layout, reading_spec(quantifier.preprocessor.spec, request.reading),
                                {.by = request.by, .ignores_others = true});
  const Estimator estimator(quantifier, request.intervals);
  Estimation estimation(quantifier, estimator);
  SampleNames groups;
  Status reading{.phase = "reading"};
  for (int number = 0; number < count_of(request.files); ++number) {
    reader.read_parts(request.files[number], notices, [&](const Rows& rows) {
      estimation.add(rows, by_file ? Labels(rows.count(), number) : groups.of(rows));
      reading.rows += rows.count();
      if (request.monitor) request.monitor(reading);
    });
  }

  const Names& names = by_file ? request.names : groups.names();
  const Items order = by_file ? all_items(count_of(names)) : groups.order();
  std::vector<SampleEstimate> estimates(order.size());
  for_each_monitored(
      count_of(order), request.threads,
      [&](int i) { estimates[i] = estimation.estimate(order[i], names[order[i]]); }, "estimating",
      request.monitor);
  if (!by_file && position_in(names_of(layout.features), request.by, casefold))
    notices.push_back("warning: " + ticked(request.by) +
                      " is one of the model's features, which distorts a comparison by it" +
                      clause("; fit again with ", "drop"));
  for (const std::string& note : estimation.notes()) notices.emplace_back("note: " + note);
  notices.insert(notices.end(), quantifier.warnings.begin(), quantifier.warnings.end());
  return estimates;
}

}  // namespace ordq::api
