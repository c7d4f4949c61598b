#include <stdexcept>

#include "api/tables.hpp"
#include "apply/estimator.hpp"
#include "apply/request.hpp"
#include "data/unlabelled.hpp"
#include "store/model_file.hpp"

namespace ordq::api {
namespace {

/// Callers know the standard's exceptions only.
template <class Work>
auto with_standard_errors(const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw std::invalid_argument(error.what());
  }
}

DataSpec spec_of(const TableHeader& header, const Options& options) {
  Names others;  // Beside a text, only the columns that are listed count.
  if (!options.text.empty()) others.assign(header.names.begin(), header.names.end() - 1);
  std::erase_if(others, [&](const std::string& name) { return fold(name) == fold(options.text); });
  Names classes = options.classes;
  for (std::string& name : classes) name = std::string(trim(name));
  return {.path = header.place.file,
          .csv = {.header = !header.numbered},
          .label = header.names.back(),
          .classes = {.classes = classes, .ordered = options.ordered},
          .features = others,
          .categorical = options.categorical,
          .text = options.predictions ? header.names.front() : options.text,
          .standardize = options.standardize};
}

FitRequest request_of(const Options& options) {
  FitRequest request{.method = options.method,
                     .classifier = options.classifier,
                     .params = options.params,
                     .shift = options.shift,
                     .seed = Key().with(options.seed),
                     .threads = std::max(options.threads, 1)};
  if (options.posteriors) request.scores = FitRequest::Scores::kPosteriors;
  if (options.predictions) request.scores = FitRequest::Scores::kPredictions;
  return request;
}

std::vector<double> listed_values(const Vector& values) { return {values.begin(), values.end()}; }

Shares shares_of(const SampleEstimate& found) {
  Shares shares{.estimate = listed_values(found.shares),
                .low = listed_values(found.low),
                .high = listed_values(found.high),
                .warnings = found.warnings};
  if (!found.diagnosis) return shares;
  const auto& [drift, is_large, variance] = *found.diagnosis;
  shares.drift = drift;
  shares.uncertainty = {variance.sample_size, variance.labelled_set, variance.drift};
  for (const auto& [name, deviations] : found.moved) shares.moved.emplace_back(name, deviations);
  return shares;
}

}  // namespace

class Model::State {
 public:
  explicit State(Quantifier fitted, Notices earlier = {})
      : quantifier_(std::move(fitted)),
        reader_(quantifier_.intake.layout, quantifier_.intake.spec, {.ignores_others = true}),
        notices_(std::move(earlier)) {
    notices_.insert(notices_.end(), quantifier_.warnings.begin(), quantifier_.warnings.end());
    for (const Feature& feature : quantifier_.intake.layout.features)
      feature_columns_.push_back(feature.column);
  }

  [[nodiscard]] const Quantifier& quantifier() const { return quantifier_; }
  [[nodiscard]] const Notices& notices() const { return notices_; }

  [[nodiscard]] SampleEstimate estimate(const Data& sample, bool intervals) const {
    const auto estimator = estimator_for(intervals);
    const Rows rows = rows_of(sample);
    SampleSums sums;
    estimator->add(rows, Labels(rows.count(), 0), sums);
    SampleEstimate found = estimator->estimate(sums, 0, "the sample");
    if (const Index missing = rows.missing(); missing > 0)
      found.warnings.push_back(filled_in(missing));
    if (const OtherAnswers other = quantifier_.intake.count_other_answers(rows); other.count > 0)
      found.warnings.push_back(other.text());
    return found;
  }

  [[nodiscard]] SampleEstimate estimate_from_members(const std::vector<Data>& outputs,
                                                     bool intervals) const {
    if (!std::holds_alternative<GivenScores>(quantifier_.intake.encoding))
      throw InputError("the model has its own classifier, so it takes no members' outputs", {},
                       "call `estimate`, or fit it on `posteriors` or `predictions`");
    if (outputs.empty())
      throw InputError("there are no members' outputs", {}, "give those of at least one");
    std::vector<Rows> members;
    for (const Data& output : outputs) {
      members.push_back(rows_of(output));
      if (members.back().count() != members.front().count())
        throw InputError("the members' outputs differ in their number of rows", {},
                         "let each member score the same items");
    }
    const auto estimator = estimator_for(intervals);
    SampleSums sums;
    estimator->add_members(members, Labels(members.front().count(), 0), sums);
    return estimator->estimate(sums, 0, "the sample");
  }

 private:
  [[nodiscard]] std::shared_ptr<const Estimator> estimator_for(bool intervals) const {
    return estimators_.get(intervals, [&] { return Estimator(quantifier_, intervals); });
  }

  [[nodiscard]] Rows rows_of(const Data& data) const {
    Notices ignored;
    return reader_.rows_of(table_of(data, nullptr, reader_.plan(), feature_columns_), ignored);
  }

  Quantifier quantifier_;
  UnlabelledReader reader_;
  Items feature_columns_;
  Notices notices_;
  Memo<bool, Estimator> estimators_;
};

Model Model::fit(const Data& data, const std::vector<std::string>& labels, const Options& options) {
  return with_standard_errors([&] {
    const FitRequest request = request_of(options);
    check_request(request);
    const TableHeader header = header_of(data);
    const DataSpec spec = spec_of(header, options);
    Notices notices;
    SourceTable source = plan_source(header, spec, {}, notices);
    source.table = table_of(data, &labels, source.plan);
    const Dataset dataset = dataset_of(std::move(source), spec, {}, notices);
    FitOutcome outcome = fit_request(request, dataset, spec, [&](const Notices& more) {
      notices.insert(notices.end(), more.begin(), more.end());
    });
    return Model(std::make_shared<const State>(std::move(outcome.quantifier), notices));
  });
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
  return with_standard_errors(
      [&] { return shares_of(state_->estimate_from_members(outputs, intervals)); });
}

const std::vector<std::string>& Model::classes() const { return state_->quantifier().classes(); }

std::string Model::description() const { return state_->quantifier().recipe.text(); }

const std::vector<std::string>& Model::notices() const { return state_->notices(); }

}  // namespace ordq::api
