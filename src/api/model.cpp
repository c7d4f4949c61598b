#include "api/model_state.hpp"
#include "store/model_file.hpp"

namespace ordq::api {
namespace {

template <class Work>
auto with_standard_errors(const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw BadInput(error);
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

Classified Model::classify(const Data& items) const {
  return with_standard_errors([&] { return state_->classify({&items}, false); });
}

Classified Model::classify_from_members(const std::vector<Data>& outputs) const {
  const auto members =
      column_of<std::vector<const Data*>>(outputs, [](const Data& own) { return &own; });
  return with_standard_errors([&] { return state_->classify(members, true); });
}

Shares Model::aggregate(const Classified& sample, bool intervals) const {
  return with_standard_errors([&] { return shares_of(state_->aggregate(sample, intervals)); });
}

const std::vector<std::string>& Model::classes() const { return state_->quantifier().classes(); }

std::string Model::description() const { return state_->quantifier().recipe.text(); }

const std::vector<std::string>& Model::notices() const { return state_->notice_lines(); }

}  // namespace ordq::api
