#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"
#include "quantify/spectrum/smooth_fit.hpp"
#include "support/support.hpp"
#include "unfold/edges.hpp"
#include "unfold/unfolder.hpp"

namespace ordq::testing {
namespace {

/// It moves a fifth of each bin's events to either neighbour, or loses them at the ends.
SmoothUnfolding blurring(const Vector& edges) {
  const Index size = edges.size() - 1;
  Matrix response = 0.6 * Matrix::Identity(size, size);
  response.diagonal(1).setConstant(0.2);
  response.diagonal(-1).setConstant(0.2);
  return {Folding::of_whole_bins(BinGrid::between({edges}, 0), all_items(size), response), {}};
}

Histogram<Vector> plain(const Vector& counts) { return {.sums = counts, .squares = counts}; }

SpectrumFit fit_to(const SmoothUnfolding& unfolding, const Vector& observed) {
  return unfolding.fit(plain(observed), {.counts = Vector::Zero(observed.size())});
}

double largest_relative_gap(const Vector& found, const Vector& truth) {
  return (found.array() / truth.array() - 1).abs().maxCoeff();
}

}  // namespace

TEST_CASE("unfolding undoes the response, the efficiencies and the background") {
  Detector detector = detector_of(Matrix{{0.8, 0.3}, {0.2, 0.7}});
  detector.efficiencies = Vector{{0.5, 0.9}};
  detector.background.sums = Vector{{40, 10}};
  const Vector truth{{3000, 1000}};
  const Matrix response = detector.response.sums * detector.efficiencies.asDiagonal();
  const Vector observed = response * truth + detector.background.sums;
  // Two bins have no curvature, so every method inverts the response.
  const Matrix covariance = sandwich(pseudo_inverse(response), observed.asDiagonal());
  for (const std::string method : {"acc", "run", "smooth"}) {
    CAPTURE(method);
    const UnfoldingMethod chosen = unfolding_method(method, {});
    const Spectrum found = Unfolder(detector, chosen, {plain(observed)})
                               .unfold(plain(observed), {.covariance = true}, 1);
    CHECK(largest_relative_gap(found.counts.estimate, truth) < 1e-4);
    CHECK(found.counts.joint.covariance.isApprox(covariance, 1e-2));
    // The intervals outlive the unfolder, and follow the level.
    const Interval usual = found.sample.distribution.interval(0.95);
    const Interval narrow = found.sample.distribution.interval(0.68);
    CHECK((usual.low[0] < narrow.low[0] && narrow.low[0] < 0.75));
    CHECK((0.75 < narrow.high[0] && narrow.high[0] < usual.high[0]));
  }
}

TEST_CASE("a power law and an exponential are found on bins of any width") {
  const Vector edges{{1, 1.2, 1.5, 2.5, 3, 5, 5.5, 7, 10}};
  const SmoothUnfolding unfolding = blurring(edges);
  for (const Vector& tails :
       {Vector(edges.array().pow(-1.7)), Vector((-0.6 * edges).array().exp())}) {
    const Vector truth = -1e5 * steps_of(tails);
    CHECK(largest_relative_gap(fit_to(unfolding, unfolding.folding().response * truth).counts,
                               truth) < 0.005);
  }
}

TEST_CASE("many events overrule the smoothness, even among a hundred bins") {
  const SmoothUnfolding unfolding = blurring(Vector::LinSpaced(101, 0, 1));
  Rng rng(3);
  const Vector truth = Vector::NullaryExpr(100, [&] { return 1e8 * std::exp(rng.normal() / 2); });
  const SpectrumFit fit = fit_to(unfolding, unfolding.folding().response * truth);
  CHECK(largest_relative_gap(fit.counts, truth) < 0.002);
}

TEST_CASE("the gain of the smooth spectrum is its derivative by the counts") {
  const SmoothUnfolding unfolding = blurring(Vector::LinSpaced(11, 0, 1));
  const Vector observed =
      unfolding.folding().response * (1e4 * Vector::LinSpaced(10, 0, -3).array().exp()).matrix();
  const SpectrumFit fit = fit_to(unfolding, observed);
  for (const Index cell : {0, 4, 9}) {
    const Vector moved = fit_to(unfolding, observed + Vector::Unit(10, cell)).counts - fit.counts;
    // The gain leaves out how the weights of the models move.
    CHECK((moved - fit.gain.col(cell)).norm() < 0.15 * moved.norm());
  }
}

TEST_CASE("the smooth spectrum stays finite for counts of any size and shape") {
  const SmoothUnfolding unfolding =
      blurring((1e-3 * Eigen::pow(10, Eigen::ArrayXd::LinSpaced(13, 0, 12))).matrix());
  Rng rng(1);
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    Vector observed = Vector::Zero(12);
    for (int cell = 0; cell <= trial % 12; ++cell)
      observed[rng.below(12)] = std::pow(10, rng.below(trial / 3 + 2) - 1);
    const SpectrumFit fit = fit_to(unfolding, observed);
    CHECK((fit.counts.allFinite() && fit.gain.allFinite() && fit.smoothing.allFinite()));
    CHECK((fit.covariance.diagonal().array() >= -1e-6 * fit.counts.array().square()).all());
  }
}

TEST_CASE("the noise of a response is that of its histograms, filled anew") {
  const Matrix means{{900, 200}, {300, 600}, {50, 300}, {400, 700}};  // The last row is lost.
  const Vector truth{{50, 120}};
  const auto folding_of = [](const Matrix& counts) {
    Simulation simulation = Simulation::on(BinGrid::numbered(2, 0), 3);
    simulation.observed = {2 * counts.topRows(3), 4 * counts.topRows(3)};
    simulation.lost = {2 * counts.row(3), 4 * counts.row(3)};
    Notices notices;
    return detector_of(simulation, "", notices).whole_bins();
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

TEST_CASE("weights and a measured background set the variance of a count") {
  const Vector signal{{4000, 900}};
  const Vector off{{3000, 5000}};
  const Vector prescales{{10, 1}};
  const Vector observed = signal + off;
  const CountLikelihood likelihood({observed, prescales.cwiseProduct(observed)},
                                   {.counts = off, .variances = 4 * off}, Vector::Ones(2), signal,
                                   Vector{{0, 700}});
  CHECK(likelihood.inverse_deviations(observed).array().pow(-2).matrix().isApprox(
      Vector{{70'000 + 12'000, 5900 + 20'000 + 700}}));
  // A cell without events takes its neighbours' weight.
  CHECK(dispersions_of({Vector{{500, 0, 500}}, Vector{{2500, 0, 2500}}}) == Vector::Constant(3, 5));
}

TEST_CASE("a grid finds the slice of a value on each axis") {
  const BinGrid grid = BinGrid::between({Vector{{1, 10, 100}}, Vector{{0, 1, 2, 3}}}, 2);
  CHECK(grid.axes[0].edges.isApprox(Vector{{0.01, 0.1, 1, 10, 100, 1000, 10'000}}));
  CHECK(grid.volumes() == Vector{{9, 9, 9, 90, 90, 90}});
  const Index slice = grid.slice_at(std::array{40.0, 0.1});
  CHECK(slice / grid.slices_per_bin() == grid.reported()[3]);
  for (const auto& [axis, value] : {std::pair{0, 40.0}, std::pair{1, 0.1}}) {
    const TrueAxis& own = grid.axes[axis];
    CHECK(bin_at(own.slice_edges(), own.coordinate(value)) == grid.slice_along(axis, slice));
  }
  CHECK(grid.slice_at(std::array{1e9, 1e9}) == grid.slices() - 1);
}

TEST_CASE("edges are round numbers, and go on in their own spacing") {
  CHECK(parse_edges("0:0.7:7", "")[3] == 0.3);
  CHECK(names_of_bins({Vector{{1, 1.0000001, 2}}}) == Names{"[1, 1.0000001)", "[1.0000001, 2)"});
}

}  // namespace ordq::testing
