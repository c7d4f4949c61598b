#include "api/model_state.hpp"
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

std::vector<double> listed_values(const Vector& values) { return {values.begin(), values.end()}; }

Shares shares_of(const SampleEstimate& found) {
  const auto [low, high] = found.distribution.interval(kUsualLevel);
  Shares shares{
      .estimate = listed_values(found.shares()),
      .low = listed_values(low),
      .high = listed_values(high),
      .warnings = found.warnings,
      .drift = found.drift.deviations,
      .uncertainty = column_of<Reals>(found.distribution.sources, &VarianceSource::share)};
  for (const auto& [name, deviations] : found.drift.moved)
    shares.moved.emplace_back(name, deviations);
  return shares;
}

/// `Questions::by`.
std::optional<std::string> as_question(const OptionRef& option) {
  Questions questions;
  if (find_named(question_options(questions), option.key) == nullptr) return as_field(option);
  return ticked("Questions::" + (option.key == "interval" ? "intervals" : option.key));
}

Answer answer_of(const SampleKey& key, const Values& values) {
  return {.sample = key.name,
          .keys = key.values,
          .estimate = listed_values(values.estimate),
          .low = listed_values(values.low),
          .high = listed_values(values.high)};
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
  return column_of<std::vector<const Data*>>(outputs, [](const Data& own) { return &own; });
}

}  // namespace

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
  return with_standard_errors([&] { return shares_of(state_->estimate(sample, intervals)); });
}

Shares Model::estimate_from_members(const std::vector<Data>& outputs, bool intervals) const {
  return aggregate(classify_from_members(outputs), intervals);
}

Answers Model::answer(const Data& items, const Questions& questions, const Data& about) const {
  return answers_to(questions, *this, {&items}, false, about.columns.empty() ? items : about);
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
  return with_standard_errors([&] { return shares_of(state_->aggregate(sample, intervals)); });
}

const std::vector<std::string>& Model::classes() const { return state_->quantifier().classes(); }

std::string Model::description() const { return state_->quantifier().recipe.text(); }

const std::vector<std::string>& Model::notices() const { return state_->notice_lines(); }

}  // namespace ordq::api
