#include <algorithm>

#include "api/fitting.hpp"
#include "api/model_state.hpp"
#include "api/tables.hpp"
#include "infer/question_options.hpp"
#include "store/model_file.hpp"

namespace ordq::api {
namespace {

template <class Work>
auto with_standard_errors(const Work& work, const Wording& wording = as_field) {
  try {
    return work();
  } catch (const InputError& error) {
    throw BadInput(error, wording);
  }
}

std::vector<double> as_list(const Vector& values) { return {values.begin(), values.end()}; }

Shares shares_of(const SampleEstimate& sample) {
  const auto [low, high] = sample.distribution.interval(kUsualLevel);
  Shares shares{
      .estimate = as_list(sample.shares()),
      .low = as_list(low),
      .high = as_list(high),
      .warnings = sample.warnings,
      .drift = sample.drift.deviations,
      .uncertainty = column_of<Reals>(sample.distribution.sources, &VarianceSource::share)};
  for (const auto& [name, deviations] : sample.drift.moved)
    shares.moved.emplace_back(name, deviations);
  return shares;
}

/// Words an option as its field, such as `Questions::by`.
std::optional<std::string> as_question(const OptionRef& option) {
  Questions questions;
  if (find_named(question_options(questions), option.key) == nullptr) return as_field(option);
  return ticked("Questions::" + (option.key == "interval" ? "intervals" : option.key));
}

Answer answer_of(const SampleKey& key, const Values& values) {
  return {.sample = key.name,
          .keys = key.values,
          .estimate = as_list(values.estimate),
          .low = as_list(values.low),
          .high = as_list(values.high)};
}

Answers answers_of(const Findings& findings, int draws, const Notices& notices) {
  const std::vector<SampleKey>& keys = findings.order.keys;
  Answers answers{.quantities = findings.quantities.names,
                  .by = findings.by,
                  .target = name_of(findings.target()),
                  .notices = lines_of(notices, as_question)};
  for (int sample = 0; sample < count_of(keys); ++sample) {
    answers.samples.push_back(answer_of(keys[sample], findings.values[sample]));
    answers.samples.back().warnings = findings.samples[sample].warnings;
    if (findings.ranks.empty()) continue;
    answers.samples.back().rank = as_list(findings.ranks[sample].estimate);
    answers.samples.back().rank_low = as_list(findings.ranks[sample].low);
    answers.samples.back().rank_high = as_list(findings.ranks[sample].high);
  }
  Items difference_of(keys.size());
  for (const Difference& difference : findings.differences) {
    difference_of[difference.sample] = count_of(answers.differences);
    Answer& answer =
        answers.differences.emplace_back(answer_of(keys[difference.sample], difference.values));
    answer.against = keys[difference.against].name;
    answer.significant = difference.significant;
  }
  if (draws == 0) return answers;
  for_each_draw(findings, draws, [&](int sample, const Matrix& rows) {
    Answer& answer = answers.differences.empty() ? answers.samples[sample]
                                                 : answers.differences[difference_of[sample]];
    for (const auto row : rows.rowwise()) answer.draws.emplace_back(row.begin(), row.end());
  });
  return answers;
}

Answers answers_to(const Questions& questions, const Model& model,
                   const std::vector<const Data*>& outputs, bool of_members, const Data& about) {
  const auto work = [&] {
    Notices notices;
    const Findings findings = model.state().answer(outputs, of_members, about, questions, notices);
    return answers_of(findings, questions.draws, notices);
  };
  return with_standard_errors(work, as_question);
}

std::vector<const Data*> pointers_to(const std::vector<Data>& outputs) {
  return column_of<std::vector<const Data*>>(outputs, [](const Data& output) { return &output; });
}

}  // namespace

Model::State::State(Quantifier fitted, Notices fit_notices)
    : quantifier_(std::move(fitted)),
      reader_(quantifier_.preprocessor),
      notices_(std::move(fit_notices)) {
  std::ranges::copy(quantifier_.warnings, std::back_inserter(notices_));
  notice_lines_ = lines_of(notices_, as_field);
}

Model Model::State::fit(const Data& data, const Names& labels, const FitSettings& settings,
                        const Questions* on_gold) {
  Notices notices;
  const auto tell = [&](const Notices& more) {
    notices.insert(notices.end(), more.begin(), more.end());
  };
  Fitted fitted = on_gold != nullptr ? fit_gold_columns(data, labels, settings, *on_gold, tell)
                                     : fit_columns(data, labels, settings, tell);
  return Model(std::make_shared<const State>(std::move(fitted.outcome.quantifier), notices));
}

Classified Model::State::classify(const std::vector<const Data*>& outputs, bool of_members) const {
  const Estimator& estimator = estimator_for(false);
  const std::vector<Rows> given = reader_.rows_of(outputs, of_members);
  const Matrix rows = Estimator::flattened(of_members ? estimator.scored_by_members(given)
                                                      : estimator.scored(given.front()));
  return {.width = static_cast<std::size_t>(rows.cols()),
          .values = {rows.data(), rows.data() + rows.size()}};
}

Findings Model::State::answer(const std::vector<const Data*>& outputs, bool of_members,
                              const Data& about, const Questions& asked, Notices& notices) const {
  const Questions questions = asked.checked(quantifier_.joint_classes());
  const std::vector<ExtraColumn> extras = extra_columns(quantifier_, questions);
  const Estimators estimators = estimators_of(quantifier_, questions);
  ModelEstimation estimation(quantifier_, estimators, {"all"});
  if (of_members) {
    std::vector<Rows> rows = reader_.rows_of(outputs, of_members);
    add_extras(extras, about, *outputs.front(), rows.front());
    estimation.add_from_members(rows);
  } else {
    const Rereading read = [&](const std::function<void(const Rows&)>& take) {
      reader_.read_parts(*outputs.at(0), extras, about, take);
    };
    read([&](const Rows& part) { estimation.add(part, 0, read); });
  }
  return estimation.findings(notices);
}

std::shared_ptr<const Estimators> Model::State::estimators_for(bool intervals) const {
  return estimators_.get(intervals,
                         [&] { return estimators_of(quantifier_, {.intervals = intervals}); });
}

const Estimator& Model::State::estimator_for(bool intervals) const {
  quantifier_.require_one_label("classify and aggregate in two steps");
  return estimators_for(intervals)->front();
}

Model Model::fit(const Data& data, const std::vector<std::string>& labels, const Options& options) {
  return with_standard_errors([&] { return State::fit(data, labels, settings_of(options, data)); });
}

Model Model::load(const std::string& path) {
  return with_standard_errors(
      [&] { return Model(std::make_shared<const State>(read_model(path))); });
}

void Model::save(const std::string& path) const {
  with_standard_errors([&] {
    require_model_output(path);
    write_model(path, state_->quantifier());
  });
}

Model Model::from_bytes(const std::string& bytes) {
  return with_standard_errors([&] {
    return Model(std::make_shared<const State>(quantifier_in(unpack(bytes), "the bytes")));
  });
}

std::string Model::to_bytes() const { return pack(model_record(state_->quantifier())); }

Shares Model::estimate(const Data& sample, bool intervals) const {
  return with_standard_errors([&] {
    const auto estimators = state_->estimators_for(intervals);
    ModelEstimation estimation(state_->quantifier(), *estimators, {"the sample"});
    estimation.add(state_->reader().rows_of({&sample}, false).front(), 0);
    Notices notices;
    Shares shares = shares_of(estimation.findings(notices).samples.front());
    for (const Notice& notice : notices) shares.warnings.push_back(notice.message.text());
    return shares;
  });
}

Shares Model::estimate_from_members(const std::vector<Data>& outputs, bool intervals) const {
  return aggregate(classify_from_members(outputs), intervals);
}

Answers Model::answer(const Data& items, const Questions& questions, const Data& about) const {
  return answers_to(questions, *this, {&items}, false, about);
}

Answers Model::answer_from_members(const std::vector<Data>& outputs, const Questions& questions,
                                   const Data& about) const {
  return answers_to(questions, *this, pointers_to(outputs), true, about);
}

Classified Model::classify(const Data& items) const {
  return with_standard_errors([&] { return state_->classify({&items}, false); });
}

Classified Model::classify_from_members(const std::vector<Data>& outputs) const {
  return with_standard_errors([&] { return state_->classify(pointers_to(outputs), true); });
}

Shares Model::aggregate(const Classified& sample, bool intervals) const {
  const auto width = static_cast<Index>(std::max<std::size_t>(sample.width, 1));
  const auto rows = Matrix::Map(sample.values.data(), std::ssize(sample.values) / width, width);
  return with_standard_errors([&] {
    if (rows.size() != std::ssize(sample.values))
      throw InputError("the classified values end within a row", {},
                       "give whole rows of what `classify` returned");
    return shares_of(state_->estimator_for(intervals).aggregate(rows));
  });
}

const std::vector<std::string>& Model::classes() const { return state_->quantifier().classes(); }

std::string Model::description() const { return state_->quantifier().description(); }

const std::vector<std::string>& Model::notices() const { return state_->notice_lines(); }

}  // namespace ordq::api
