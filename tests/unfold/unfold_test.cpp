#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"
#include "quantify/spectrum/density_prior.hpp"
#include "support/support.hpp"
#include "unfold/edges.hpp"
#include "unfold/unfolder.hpp"

namespace ordq::testing {
namespace {

/// It moves a fifth of each bin's events to either neighbour, or loses them at the ends.
Folding blurring(const Vector& edges) {
  const Index size = edges.size() - 1;
  Matrix response = 0.6 * Matrix::Identity(size, size);
  response.diagonal(1).setConstant(0.2);
  response.diagonal(-1).setConstant(0.2);
  return {.response = response, .bins = bins_between(edges)};
}

double largest_relative_gap(const Vector& found, const Vector& truth) {
  return (found.array() / truth.array() - 1).abs().maxCoeff();
}

}  // namespace

TEST_CASE("unfolding undoes the response, the efficiencies and the background") {
  Detector detector = detector_of(Matrix{{0.8, 0.3}, {0.2, 0.7}});
  detector.efficiencies = Vector{{0.5, 0.9}};
  detector.background = Vector{{40, 10}};
  const Vector truth{{3000, 1000}};
  const Matrix response = detector.response.sums * detector.efficiencies.asDiagonal();
  const Vector observed = response * truth + detector.background;
  // Two bins have no curvature, so every method inverts the response.
  const Matrix covariance = sandwich(pseudo_inverse(response), observed.asDiagonal());
  for (const std::string method : {"acc", "run", "smooth"}) {
    CAPTURE(method);
    const UnfoldingMethod chosen = unfolding_method(method, {});
    const Spectrum found = Unfolder(detector, chosen).unfold(observed, {.covariance = true}, 1);
    CHECK(largest_relative_gap(found.counts.estimate, truth) < 1e-4);
    CHECK(found.counts.joint.covariance.isApprox(covariance, 1e-2));
    // The intervals outlive the unfolder, and follow the level.
    const Interval usual = found.sample.distribution.interval(0.95);
    const Interval narrow = found.sample.distribution.interval(0.68);
    CHECK((usual.low[0] < narrow.low[0] && narrow.low[0] < 0.75));
    CHECK((0.75 < narrow.high[0] && narrow.high[0] < usual.high[0]));
  }
}

TEST_CASE("a power law and an exponential cost no penalty, on bins of any width") {
  const Vector edges{{1, 1.2, 1.5, 2.5, 3, 5, 5.5, 7, 10}};
  const auto penalty_of = [](const Vector& axis, const Vector& tails) {
    const Vector log_counts = (tails.head(8) - tails.tail(8)).array().log();
    const auto prior =
        DensityPrior::integrated_random_walk(bins_between(axis), log_counts).with(Vector::Ones(6));
    return (prior.root * (log_counts - prior.mean)).head(6).squaredNorm();
  };
  const Vector power_law = edges.array().pow(-1.7);
  const Vector exponential = (-0.6 * edges).array().exp();
  CHECK(penalty_of(edges.array().log(), power_law) < 1e-4);
  CHECK(penalty_of(edges, exponential) < 1e-4);
  CHECK(penalty_of(edges, power_law) > 0.1);
  const Folding folding = blurring(edges);
  for (const Vector& tails : {power_law, exponential}) {
    const Vector truth = 1e5 * (tails.head(8) - tails.tail(8));
    const SpectrumFit fit =
        fit_smooth_spectrum(folding, folding.response * truth, {Vector::Zero(8)});
    CHECK(largest_relative_gap(fit.counts, truth) < 0.005);
  }
}

TEST_CASE("the smooth spectrum stays finite for counts of any size and shape") {
  const Folding folding = blurring(parse_edges("1e-3:1e9:12:log", ""));
  Rng rng(1);
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    Vector observed = Vector::Zero(12);
    for (int cell = 0; cell <= trial % 12; ++cell)
      observed[rng.below(12)] = std::pow(10, rng.below(trial / 3 + 2) - 1);
    const SpectrumFit fit = fit_smooth_spectrum(folding, observed, {Vector::Zero(12)});
    CHECK((fit.counts.allFinite() && fit.gain.allFinite() && fit.smoothing.allFinite()));
    CHECK((fit.smoothing.diagonal().array() >= -1e-6 * fit.counts.array().square()).all());
  }
}

TEST_CASE("the noise of a response is that of its histograms, filled anew") {
  const Matrix means{{900, 200}, {300, 600}, {50, 300}, {400, 700}};  // The last row is lost.
  const Vector truth{{50, 120}};
  const auto folding_of = [](const Matrix& counts) {
    Simulation simulation = Simulation::of_size(3, 2);
    simulation.observed = {2 * counts.topRows(3), 4 * counts.topRows(3)};
    simulation.lost = {2 * counts.row(3), 4 * counts.row(3)};
    Notices notices;
    return detector_of(simulation, "", notices).folding();
  };
  const Folding nominal = folding_of(means);
  constexpr int kDraws = 10'000;
  Matrix refilled(kDraws, 3);
  Matrix drawn(kDraws, 3);
  Rng rng(2);
  for (int i = 0; i < kDraws; ++i) {
    const Matrix counts = means.unaryExpr([&](double mean) { return rng.poisson(mean); });
    refilled.row(i) = (folding_of(counts).response - nominal.response) * truth;
    drawn.row(i) = nominal.noise.draw(truth, rng);
  }
  const Matrix covariance = nominal.noise.propagated(Matrix::Identity(3, 3), truth);
  CHECK(covariance.isApprox(gram(refilled) / kDraws, 0.05));
  CHECK(covariance.isApprox(gram(drawn) / kDraws, 0.05));
  CHECK(covariance.diagonal().isApprox(nominal.noise.cell_variances(truth)));
}

TEST_CASE("edges are round numbers, and go on in their own spacing") {
  CHECK(parse_edges("0:0.7:7", "")[3] == 0.3);
  CHECK(extended(parse_edges("1:100:2:log", ""), 1).isApprox(Vector{{0.1, 1, 10, 100, 1000}}));
  CHECK(extended(parse_edges("1, 2, 3", ""), 2) == Vector::LinSpaced(7, -1, 5));
  CHECK(names_of_bins(Vector{{1, 1.0000001, 2}}) == Names{"[1, 1.0000001)", "[1.0000001, 2)"});
}

}  // namespace ordq::testing
