#include "api/model_state.hpp"

#include <algorithm>

#include "api/fitting.hpp"
#include "api/tables.hpp"

namespace ordq::api {

Model::State::State(Quantifier fitted, Notices earlier)
    : quantifier_(std::move(fitted)),
      reader_(quantifier_.preprocessor.layout, quantifier_.preprocessor.spec,
              {.ignores_others = true}),
      notices_(std::move(earlier)) {
  std::ranges::copy(quantifier_.warnings, std::back_inserter(notices_));
  notice_lines_ = lines_of(notices_, as_field);
  for (const Feature& feature : quantifier_.preprocessor.layout.features)
    feature_columns_.push_back(feature.column);
}

Model Model::State::fit(const Data& data, const Names& labels, const FitSettings& settings) {
  Notices notices;
  Fitted fitted = fit_columns(data, labels, settings, [&](const Notices& more) {
    notices.insert(notices.end(), more.begin(), more.end());
  });
  return Model(std::make_shared<const State>(std::move(fitted.outcome.quantifier), notices));
}

SampleEstimate Model::State::estimate(const Data& sample, bool intervals) const {
  const auto estimator = estimator_for(intervals);
  Estimation estimation(quantifier_, *estimator, {"the sample"});
  estimation.add(rows_of({&sample}, false).front(), 0);
  Notices notes;
  SampleEstimate found = estimation.findings(notes).samples.front();
  for (const Notice& notice : notes) found.warnings.push_back(notice.message.text());
  return found;
}

Classified Model::State::classify(const std::vector<const Data*>& outputs, bool of_members) const {
  const auto estimator = estimator_for(false);
  const std::vector<Rows> given = rows_of(outputs, of_members);
  const Matrix rows = Estimator::flattened(of_members ? estimator->scored_by_members(given)
                                                      : estimator->scored(given.front()));
  return {.width = static_cast<std::size_t>(rows.cols()),
          .values = {rows.data(), rows.data() + rows.size()}};
}

SampleEstimate Model::State::aggregate(const Classified& sample, bool intervals) const {
  const auto width = static_cast<Index>(std::max<std::size_t>(sample.width, 1));
  return estimator_for(intervals)->aggregate(
      Matrix::Map(sample.values.data(), std::ssize(sample.values) / width, width));
}

Findings Model::State::answer(const std::vector<const Data*>& outputs, bool of_members,
                              const Data& about, const Questions& asked, Notices& notices) const {
  const Questions questions = asked.checked(count_of(quantifier_.classes()));
  std::vector<Rows> rows = rows_of(outputs, of_members);
  for (const ExtraColumn& extra : extra_columns(questions))
    rows.front().extras.push_back(extra_column_of(about, extra, rows.front().count()));
  const Estimator estimator(quantifier_, questions);
  Estimation estimation(quantifier_, estimator, {"all"});
  of_members ? estimation.add_from_members(rows) : estimation.add(rows.front(), 0);
  return estimation.findings(notices);
}

std::shared_ptr<const Estimator> Model::State::estimator_for(bool intervals) const {
  return estimators_.get(intervals,
                         [&] { return Estimator(quantifier_, {.intervals = intervals}); });
}

std::vector<Rows> Model::State::rows_of(const std::vector<const Data*>& outputs,
                                        bool of_members) const {
  if (of_members && !std::holds_alternative<GivenScores>(quantifier_.preprocessor.encoding))
    throw InputError("the model has its own classifier, so it takes no members' outputs", {},
                     "call `estimate`, or fit it on `posteriors` or `predictions`");
  auto rows = column_of<std::vector<Rows>>(outputs, [&](const Data* data) {
    Notices ignored;
    return reader_.rows_of(table_of(*data, nullptr, reader_.plan(), feature_columns_), ignored);
  });
  if (rows.empty())
    throw InputError("there are no members' outputs", {}, "give those of at least one");
  if (std::ranges::count(rows, rows.front().count(), &Rows::count) < std::ssize(rows))
    throw InputError("the members' outputs differ in their number of rows", {},
                     "let each member score the same items");
  return rows;
}

}  // namespace ordq::api
