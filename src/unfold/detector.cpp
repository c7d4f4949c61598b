#include "unfold/detector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/classes.hpp"

namespace ordq {

Items Detector::visible_bins() const {
  const Vector seen = response.sums.colwise().sum();
  Items visible = all_items(bins());
  std::erase_if(visible, [&](int bin) { return seen[bin] == 0; });
  return visible;
}

Folding Detector::whole_bins() const {
  const Items visible = visible_bins();
  const Matrix sums = response.sums(Eigen::all, visible);
  const Vector seen = sums.colwise().sum();
  const Vector chances = chances_of_observation()(visible);
  Folding folding =
      Folding::of_whole_bins(grid, visible, sums * chances.cwiseQuotient(seen).asDiagonal());
  if (response.squares.size() == 0) return folding;
  // A simulation's columns are divided by all its events, and a matrix's by their own sums.
  const Vector totals = is_simulated() ? Vector(seen.cwiseQuotient(efficiencies(visible))) : seen;
  const Matrix squares = response.squares(Eigen::all, visible);
  Vector total_squares = squares.colwise().sum();
  if (is_simulated()) total_squares += lost_squares(visible);
  folding.noise = {.fractions = sums * totals.cwiseInverse().asDiagonal(),
                   .variances = squares * totals.cwiseInverse().cwiseAbs2().asDiagonal(),
                   .total_variances = total_squares.cwiseQuotient(totals.cwiseAbs2()),
                   .factors = chances.cwiseProduct(totals).cwiseQuotient(seen)};
  return folding;
}

Vector Detector::chances_of_observation() const {
  return acceptances.size() > 0 ? Vector(efficiencies.cwiseProduct(acceptances)) : efficiencies;
}

Vector Detector::expected_fakes(const Vector& observed) const {
  if (fakes.sums.size() == 0) return Vector::Zero(cells());
  return std::max((observed - background.sums).sum(), 0.0) * fakes.sums;
}

Background Detector::total_background(const Vector& observed) const {
  const Vector faked = expected_fakes(observed);
  Background total{.counts = background.sums + faked,
                   .variances = Vector::Zero(cells()),
                   .errors = Matrix(cells(), 0)};
  if (background.squares.size() > 0) total.variances = background.squares;
  if (faked.sum() > 0)
    total.variances += std::pow(faked.sum() / fakes.sums.sum(), 2) * fakes.squares;
  for (const Vector& error :
       {Vector(background_error * background.sums), Vector(fakes_error * faked)}) {
    if (error.sum() > 0) total.errors = side_by_side(total.errors, error);
  }
  return total;
}

Simulation Simulation::on(BinGrid grid, Index cells) {
  const Index bins = grid.bins();
  return {.grid = std::move(grid),
          .observed = {Matrix::Zero(cells, bins), Matrix::Zero(cells, bins)},
          .lost = {Vector::Zero(bins), Vector::Zero(bins)},
          .fakes = {Vector::Zero(cells), Vector::Zero(cells)}};
}

Detector detector_of(Simulation simulation, const std::string& source, Notices& notices) {
  auto& [grid, cell_edges, observed, lost, fakes, sliced, outside] = simulation;
  Index negative = 0;
  const auto clear_negative = [&](auto& sums) {
    negative += (sums.array() < 0).count();
    sums = sums.cwiseMax(0);
  };
  clear_negative(observed.sums);
  clear_negative(lost.sums);
  clear_negative(fakes.sums);
  if (negative > 0)
    notices.push_back(warning(fmt::format(
        "the weights of {} have a negative sum in {}, taken as 0; wider bins avoid that", source,
        counted(negative, "cell"))));
  const Vector seen = observed.sums.colwise().sum();
  const Vector generated = seen + lost.sums;
  if (seen(grid.reported()).isZero(0))
    throw InputError("the response has no event that is observed within the bins", {.file = source},
                     "check the edges, and that the events have a true and a measured value");
  if (generated.maxCoeff() < 1e-80)
    throw InputError("the weights are too small to be squared", {.file = source},
                     "multiply them all by a power of ten");
  const Vector none = Vector::Zero(fakes.sums.size());
  const double all = seen.sum() + fakes.sums.sum();
  return {.grid = std::move(grid),
          .cell_edges = std::move(cell_edges),
          .response = std::move(observed),
          .efficiencies = seen.cwiseQuotient(generated.cwiseMax(kLeastExpected)),
          .generated = generated,
          .lost_squares = lost.squares,
          .sliced = std::move(sliced),
          .outside = std::move(outside),
          .background = {.sums = none, .squares = none},
          .fakes = {.sums = fakes.sums / all, .squares = fakes.squares / (all * all)},
          .prior = generated};
}

Detector detector_of(const Matrix& response) {
  const bool counts_events = response == response.array().round().matrix();
  const Vector none = Vector::Zero(response.rows());
  return {.grid = BinGrid::numbered(response.cols(), 0),
          .response = {.sums = response, .squares = counts_events ? response : Matrix()},
          .efficiencies = Vector::Ones(response.cols()),
          .background = {.sums = none, .squares = none}};
}

void require_size_limits(Index cells, Index bins, const Place& source) {
  constexpr Index kMostEntries = 10'000'000;
  if (bins >= 2 && bins <= kMostClasses && cells * bins <= kMostEntries) return;
  throw InputError(
      fmt::format("the response has {} and {}", counted(cells, "row"), counted(bins, "column")),
      source,
      fmt::format("give from 2 to {} true bins, and at most {}", kMostClasses,
                  counted(kMostEntries, "count")));
}

}  // namespace ordq
