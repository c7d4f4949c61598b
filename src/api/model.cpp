#include "api/errors.hpp"
#include "api/estimation.hpp"
#include "api/fitting.hpp"
#include "api/tables.hpp"
#include "data/unlabelled.hpp"
#include "store/model_file.hpp"

namespace ordq::api {
namespace {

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
  explicit State(Quantifier fitted, const Notices& earlier = {})
      : quantifier_(std::move(fitted)),
        reader_(quantifier_.preprocessor.layout, quantifier_.preprocessor.spec,
                {.ignores_others = true}),
        notices_(texts_of(earlier, as_field)) {
    std::ranges::copy(texts_of(quantifier_.warnings, as_field), std::back_inserter(notices_));
    for (const Feature& feature : quantifier_.preprocessor.layout.features)
      feature_columns_.push_back(feature.column);
  }

  [[nodiscard]] const Quantifier& quantifier() const { return quantifier_; }
  [[nodiscard]] const Names& notices() const { return notices_; }

  [[nodiscard]] SampleEstimate estimate(const Data& sample, bool intervals) const {
    const auto estimator = estimator_for(intervals);
    const Rows rows = rows_of(sample);
    Estimation estimation(quantifier_, *estimator);
    estimation.add(rows, Labels(rows.count(), 0));
    SampleEstimate found = estimation.estimate(0, "the sample");
    std::ranges::copy(estimation.notes(), std::back_inserter(found.warnings));
    return found;
  }

  [[nodiscard]] Classified classify(const Data& items) const {
    return classified({rows_of(items)}, false);
  }

  [[nodiscard]] Classified classify_from_members(const std::vector<Data>& outputs) const {
    if (!std::holds_alternative<GivenScores>(quantifier_.preprocessor.encoding))
      throw InputError("the model has its own classifier, so it takes no members' outputs", {},
                       "call `estimate`, or fit it on `posteriors` or `predictions`");
    const auto rows =
        column_of<std::vector<Rows>>(outputs, [&](const Data& output) { return rows_of(output); });
    if (rows.empty())
      throw InputError("there are no members' outputs", {}, "give those of at least one");
    if (std::ranges::count(rows, rows.front().count(), &Rows::count) < std::ssize(rows))
      throw InputError("the members' outputs differ in their number of rows", {},
                       "let each member score the same items");
    return classified(rows, true);
  }

  [[nodiscard]] SampleEstimate aggregate(const Classified& sample, bool intervals) const {
    const auto estimator = estimator_for(intervals);
    const auto width = static_cast<Index>(std::max<std::size_t>(sample.width, 1));
    SampleSums sums;
    estimator->add_classified(
        Matrix::Map(sample.values.data(), std::ssize(sample.values) / width, width), sums);
    return estimator->estimate(sums, 0, "the sample");
  }

 private:
  [[nodiscard]] Classified classified(const std::vector<Rows>& outputs, bool of_members) const {
    const Matrix rows = estimator_for(false)->classify(outputs, of_members);
    return {.width = static_cast<std::size_t>(rows.cols()),
            .values = {rows.data(), rows.data() + rows.size()}};
  }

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
  Names notices_;
  Memo<bool, Estimator> estimators_;
};

Model Model::fit(const Data& data, const std::vector<std::string>& labels, const Options& options) {
  return with_standard_errors([&] {
    Notices notices;
    Fitted fitted = fit_columns(data, labels, options, [&](const Notices& more) {
      notices.insert(notices.end(), more.begin(), more.end());
    });
    return Model(std::make_shared<const State>(std::move(fitted.outcome.quantifier), notices));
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
  return aggregate(classify_from_members(outputs), intervals);
}

Classified Model::classify(const Data& items) const {
  return with_standard_errors([&] { return state_->classify(items); });
}

Classified Model::classify_from_members(const std::vector<Data>& outputs) const {
  return with_standard_errors([&] { return state_->classify_from_members(outputs); });
}

Shares Model::aggregate(const Classified& sample, bool intervals) const {
  return with_standard_errors([&] { return shares_of(state_->aggregate(sample, intervals)); });
}

const std::vector<std::string>& Model::classes() const { return state_->quantifier().classes(); }

std::string Model::description() const { return state_->quantifier().recipe.text(); }

const std::vector<std::string>& Model::notices() const { return state_->notices(); }

}  // namespace ordq::api
