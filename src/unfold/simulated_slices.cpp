#include "unfold/simulated_slices.hpp"

#include <algorithm>

#include "unfold/empty_bins.hpp"
#include "unfold/interpolation.hpp"

namespace ordq {
namespace {

/// Counts without a known error are followed as closely as a million events would be.
Histogram<Vector> with_least_error(Vector sums, const Vector& squares) {
  Vector least = sums.sum() * 1e-6 * sums;
  if (squares.size() > 0 && !squares.isZero(0)) least = squares;
  return {.sums = std::move(sums), .squares = std::move(least)};
}

Items filled_cells(const Detector& detector, int bin) {
  Items cells = all_items(detector.cells());
  std::erase_if(cells, [&](int cell) { return detector.response.sums(cell, bin) == 0; });
  return cells;
}

/// The shares of a bin's simulated events that are observed in each slice. The differences between
/// the slices' efficiencies shrink until none exceeds 1.
Vector observed_by_slice(const SimulatedSlices& simulated, int bin, Index per_bin,
                         double efficiency) {
  const Eigen::ArrayXd generated = simulated.generated.segment(bin * per_bin, per_bin);
  const Eigen::ArrayXd observed =
      simulated.observed.segment(bin * per_bin, per_bin).array() + kLeastExpected;
  const Eigen::ArrayXd shares = generated / generated.sum();
  const Eigen::ArrayXd changes = efficiency * (observed / observed.sum() / shares - 1);
  const double room = std::max(1 - efficiency, 0.0);
  const double factor = changes.maxCoeff() > room ? room / changes.maxCoeff() : 1;
  return (shares * (efficiency + factor * changes)).max(kLeastExpected);
}

/// A histogram's events are spread evenly in each bin.
Vector events_by_slice(const Detector& detector) {
  constexpr double kLeast = 1e-12;
  const Index per_bin = detector.grid.slices_per_bin();
  Vector events =
      detector.has_listed_events() ? detector.sliced.generated : detector.grid.slice_volumes();
  for (Index bin = 0; bin < detector.bins() && !detector.has_listed_events(); ++bin)
    events.segment(bin * per_bin, per_bin) *=
        detector.generated[bin] / events.segment(bin * per_bin, per_bin).sum();
  return events.cwiseMax(kLeast * events.maxCoeff());
}

}  // namespace

SimulatedSlices::SimulatedSlices(const Detector& detector, const SmoothConstants& constants)
    : is_irregular(fills_only_a_region(detector)) {
  const BinGrid& grid = detector.grid;
  const Items all = all_items(grid.bins());
  const Items reported = grid.reported();
  const Vector seen = detector.response.sums.colwise().sum()(reported);
  const Eigen::ArrayXd shares_seen = detector.efficiencies(reported).cwiseMax(kLeastExpected);
  Vector seen_squares;
  Vector all_squares;
  if (detector.response.squares.size() > 0) {
    seen_squares = detector.response.squares.colwise().sum()(reported);
    all_squares = detector.is_simulated() ? Vector(seen_squares + detector.lost_squares(reported))
                                          : Vector(seen_squares.array() / shares_seen.square());
  }
  const Vector totals =
      detector.is_simulated() ? detector.generated(reported) : Vector(seen.array() / shares_seen);
  generated =
      is_irregular
          ? events_by_slice(detector)
          : interpolated(
                {.grid = grid, .bins = all, .counts = with_least_error(totals, all_squares)},
                constants)
                .slices;
  efficiencies = Vector::Ones(grid.slices());
  observed = generated;
  if (grid.slices_per_bin() == 1 || !Smearing::is_possible(detector)) return;

  // A binomial count varies less than Poisson's, but the containment is only a model's.
  if (seen_squares.size() > 0) seen_squares.array() *= (1 - shares_seen).max(0.1);
  const Vector contained =
      generated.cwiseProduct(Smearing(detector, generated).containment().cwiseMax(1e-3));
  if (!is_irregular)
    efficiencies = interpolated({.grid = grid,
                                 .bins = all,
                                 .counts = with_least_error(seen, seen_squares),
                                 .measure = contained},
                                constants)
                       .slices.cwiseQuotient(contained)
                       .cwiseMin(2 * shares_seen.maxCoeff() + 1);
  smearing.emplace(detector, generated.cwiseProduct(efficiencies));
  observed = generated.cwiseProduct(efficiencies).cwiseProduct(smearing->containment());
}

Vector SimulatedSlices::response_of(Index slice) const {
  constexpr double kLeastChance = 1e-4;  // It keeps the response sparse.
  Vector response(smearing->cells());
  for (Index cell = 0; cell < response.size(); ++cell) {
    const double chance = smearing->chance(cell, slice);
    response[cell] = chance > kLeastChance ? chance * efficiencies[slice] : 0;
  }
  return response;
}

// Iterative proportional fitting keeps the model's odds ratios, the bin's counts by cell, and in a
// reported bin the smooth counts by slice.
SlicedColumn split_column(const Detector& detector, const SimulatedSlices& simulated, int bin) {
  constexpr double kLeastChance = 1e-5;  // Outliers come from anywhere in the bin.
  const Index per_bin = detector.grid.slices_per_bin();
  const Index first = bin * per_bin;
  SlicedColumn column{.cells = filled_cells(detector, bin)};
  const Vector sums = detector.response.sums.col(bin)(column.cells);
  Matrix& events = column.events;
  events.resize(sums.size(), per_bin);
  for (Index row = 0; row < sums.size(); ++row) {
    for (Index i = 0; i < per_bin; ++i) {
      const double chance =
          simulated.smearing ? simulated.smearing->chance(column.cells[row], first + i) : 1;
      events(row, i) = simulated.generated[first + i] * simulated.efficiencies[first + i] *
                           (chance + kLeastChance) +
                       kLeastExpected;
    }
  }
  const Vector by_slice = observed_by_slice(simulated, bin, per_bin, detector.efficiencies[bin]);
  const int rounds = detector.grid.is_reported(bin) ? 4 : 1;
  for (int round = 0; round < rounds && sums.size() > 0; ++round) {
    if (round > 0)
      events *= by_slice.cwiseQuotient(events.colwise().sum().transpose()).eval().asDiagonal();
    events = sums.cwiseQuotient(events.rowwise().sum()).eval().asDiagonal() * events;
  }
  return column;
}

SlicedColumn listed_column(const Detector& detector, int bin) {
  SlicedColumn column{.cells = filled_cells(detector, bin)};
  column.events.resize(count_of(column.cells), detector.grid.slices_per_bin());
  for (Index row = 0; const int cell : column.cells) {
    // Negative weights may leave a slice below 0, but not the cell's sum.
    const Vector events = detector.sliced.observed.at(cell * detector.bins() + bin).cwiseMax(0);
    column.events.row(row++) =
        events * (detector.response.sums(cell, bin) / std::max(events.sum(), kLeastExpected));
  }
  return column;
}

}  // namespace ordq
