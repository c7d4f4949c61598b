// What every method owes to its callers.

#include "support/quantifying.hpp"

namespace ordq::testing {
namespace {

/// A method at its defaults, on the reference data.
class ReadyMethod {
 public:
  ReadyMethod(const Method& method, const ReferenceFeatures& data) {
    const Params params = with_defaults(method.params, {});
    const Model model = data.fit(method.model(params).with(classifier_from("lr", "")));
    const FittedRepresentation represent = method.representation(params).learn(model.labelled);
    const Scores scores = model.classifier->score(data.samples, all_items(data.samples.items()));
    rows_.reset(new ItemRows(represent(scores)));  // NOLINT(modernize-make-unique): it cannot move.
    solver_ = method.solver(params, response_of(represent, model.labelled));
  }

  [[nodiscard]] Estimate estimate(const Items& items, const Reals& weights = {}) const {
    Sample sample;
    sample.assign(*rows_, items, weights);
    return solver_(sample);
  }

 private:
  std::unique_ptr<const ItemRows> rows_;
  Solver solver_;
};

}  // namespace

TEST_CASE("an item of weight 3 counts as three copies of it, and one of weight 0 as none") {
  const ReferenceFeatures data(5);
  const Items items = all_items(data.samples.items());
  Reals weights;
  Items copies;
  for (const int item : items) {
    const int usual = 3 * item < count_of(items) ? 3 : 1;
    const int count = item % 7 == 0 ? 0 : usual;
    weights.push_back(0.1 * count);
    copies.insert(copies.end(), count, item);
  }
  for (const Method& method : all_methods()) {
    CAPTURE(method.name);
    const ReadyMethod ready(method, data);
    const Vector weighted = ready.estimate(items, weights).shares;
    const Vector copied = ready.estimate(copies).shares;
    // Weights leave a smaller effective size than copies, and RUN weighs its penalty against it.
    const double tolerance = method.name == "run" ? 0.5 : 0.1;
    CHECK(largest_gap(weighted, copied) <
          tolerance * largest_gap(ready.estimate(items).shares, copied));
  }
}

TEST_CASE("a sample has Kish's effective size, and refuses bad weights") {
  const ItemRows rows = ItemRows(Matrix(Matrix::Identity(4, 4)));
  const Items items = all_items(4);
  const Reals weights{1, 1, 2, 4};
  Sample sample;
  sample.assign(rows, items, weights);
  CHECK(sample.size() == doctest::Approx(64.0 / 22));
  CHECK(largest_gap(sample.mean(), vector_of(weights) / 8) < 1e-15);
  CHECK(std::ranges::equal(sample.part(1, 2).weights(), weights));
  for (const Reals& bad : {Reals{1, 1}, Reals{1, -1, 1, 1}, Reals{0, 0, 0, 0}, Reals{1, NAN, 1, 1}})
    CHECK_THROWS_AS(sample.assign(rows, items, bad), std::invalid_argument);
}

TEST_CASE("a method gives a distribution just if it says so, with a covariance on the simplex") {
  const ReferenceFeatures data(5);
  for (const Method& method : all_methods()) {
    CAPTURE(method.name);
    const Estimate estimate = ReadyMethod(method, data).estimate(all_items(data.samples.items()));
    CHECK(estimate.distribution.has_value() == method.gives_intervals);
    if (!estimate.distribution) continue;
    const auto [low, high] = estimate.distribution->interval(0.95);
    const Matrix& covariance = estimate.distribution->joint.covariance;
    CHECK(covariance.rowwise().sum().cwiseAbs().maxCoeff() < 1e-9);  // The shares' sum is certain.
    const Vector widths_in_deviations =
        (high - low).cwiseQuotient(covariance.diagonal().cwiseSqrt());
    CHECK(widths_in_deviations.minCoeff() > 3);
    CHECK(widths_in_deviations.maxCoeff() < 6);
  }
}

TEST_CASE("a solver that has nothing to go on does not report convergence") {
  // The labelled items never get label 2, and the sample's items get no other.
  const Labelled labelled =
      labelled_with({.labels = {0, 0, 1, 1}, .label_count = 3}, {0, 0, 1, 1}, 2);
  const Scores unseen{.labels = {2, 2, 2}, .label_count = 3};
  for (const char* name : {"acc", "ibu", "run"}) {
    CAPTURE(std::string(name));
    const Method& method = *find_method(name);
    const Estimate estimate =
        quantify(method, with_defaults(method.params, {}), labelled, unseen, all_items(3));
    CHECK(on_simplex(estimate.shares));
    CHECK(estimate.stop == Termination::kFallback);
  }
}

}  // namespace ordq::testing
