#include <set>

#include "infer/estimator.hpp"
#include "support/friedman.hpp"
#include "support/support.hpp"
#include "workflow/fit/fit.hpp"

namespace ordq::testing {
namespace {

Quantifier quantifier_of(const std::string& method) {
  return fit_request({.method = method, .classifier = "lr"}, friedman_data(400), friedman_spec(400),
                     [](const Notices&) {})
      .quantifier;
}

}  // namespace

TEST_CASE("an estimate is the same whether its rows come at once, in parts or among others") {
  const Rows all = friedman_data(200, 1)->rows;
  const Rows first{.values = all.values.topRows(70)};
  const Rows rest{.values = all.values.bottomRows(130)};
  for (const std::string method : {"pacc", "sld", "bayes"}) {
    CAPTURE(method);
    const Quantifier quantifier = quantifier_of(method);
    const Estimator estimator(quantifier, {.intervals = true});
    Evidence whole = estimator.pipeline().no_evidence();
    Evidence parts = estimator.pipeline().no_evidence();
    estimator.add(all, {.samples = Labels(200, 0)}, whole);
    estimator.add(first, {.samples = Labels(70, 0)}, parts);
    estimator.add(first, {.samples = Labels(70, 1)}, parts);
    estimator.add(rest, {.samples = Labels(130, 0)}, parts);
    const SampleEstimate expected = estimator.infer(whole, in_given_order({"a"}))[0];
    const auto found = estimator.infer(parts, in_given_order({"a", "b"}));
    CHECK(found[0].size == 200);
    CHECK(largest_gap(found[0].shares(), expected.shares()) < 1e-6);
    CHECK(largest_gap(found[0].shares(), found[1].shares()) > 1e-3);
    const auto [low, high] = found[0].distribution.interval(0.95);
    CHECK((found[0].shares() - low).minCoeff() > 0);
    CHECK((high - found[0].shares()).minCoeff() > 0);
  }
}

TEST_CASE("an interval spans the middle 95% of the replicates, and always holds the estimate") {
  Matrix replicates(2001, 2);
  replicates.col(0) = Vector::LinSpaced(2001, 0.2, 0.6);
  replicates.col(1) = 1 - replicates.col(0).array();
  const auto interval_around = [&](const Vector& shares) {
    return percentile_distribution(shares, replicates, Matrix::Zero(2, 2), 1e6).interval(0.95);
  };
  const Interval central = interval_around(Vector{{0.4, 0.6}});
  CHECK(largest_gap(central.low, Vector{{0.21, 0.41}}) < 1e-3);
  CHECK(largest_gap(central.high, Vector{{0.59, 0.79}}) < 1e-3);
  const Interval outlying = interval_around(Vector{{0.9, 0.1}});
  CHECK(outlying.high[0] >= 0.9);
  CHECK(outlying.low[1] <= 0.1);
}

TEST_CASE("each way in which a solver can fail to converge gets a warning of its own") {
  std::set<Names> warnings;
  for (const Termination stop :
       {Termination::kConverged, Termination::kStepLimit, Termination::kFallback}) {
    SampleEstimate estimate{.stop = stop};
    warn_of_termination(estimate);
    CHECK(estimate.warnings.empty() == (stop == Termination::kConverged));
    CHECK(warnings.insert(estimate.warnings).second);
  }
}

TEST_CASE("the design effect of rows that come in copies is about the number of copies") {
  constexpr int kCopies = 5;
  Rng rng(std::uint64_t{3});
  Labelled labelled{.training_shares = Vector{{0.5, 0.5}}, .scores = {.label_count = 2}};
  Labels clusters;
  for (int row = 0; row < 400; ++row) {
    labelled.labels.insert(labelled.labels.end(), kCopies, rng.below(2));
    labelled.scores.labels.insert(labelled.scores.labels.end(), kCopies, rng.below(2));
    clusters.insert(clusters.end(), kCopies, row);
  }
  CHECK(design_effect(labelled, {}) == 1);
  CHECK(design_effect(labelled, clusters) == doctest::Approx(kCopies).epsilon(0.05));
}

}  // namespace ordq::testing
