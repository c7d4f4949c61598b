#include "unfold/slicing.hpp"

#include <algorithm>

#include "unfold/empty_bins.hpp"
#include "unfold/inflow.hpp"
#include "unfold/pseudo_events.hpp"

namespace ordq {
namespace {

/// One bin's part of a folding.
struct BinResponse {
  int bin = 0;
  Items cells{};
  Matrix chances{};    ///< Those cells x the bin's slices.
  Vector generated{};  ///< By slice: the simulated events that those refer to.
};

/// A few pseudo-events of the smooth description stand in where a slice has few events of its own.
BinResponse of_reported_bin(const Detector& detector, const SimulatedSlices& simulated, int bin,
                            bool is_discrete) {
  constexpr double kEventsPerSlice = 3;
  const Index per_bin = detector.grid.slices_per_bin();
  auto [cells, split] = split_column(detector, simulated, bin);
  Vector generated = simulated.generated.segment(bin * per_bin, per_bin);
  generated *= split.sum() / detector.efficiencies[bin] / generated.sum();
  Matrix chances = split * generated.cwiseInverse().asDiagonal();
  if (detector.has_listed_events()) {
    const double pseudo = kEventsPerSlice * detector.response.squares.col(bin).sum() / split.sum();
    const Vector listed = detector.sliced.generated.segment(bin * per_bin, per_bin).cwiseMax(0);
    // True values that lie on a few points have no shape within a bin.
    if (is_discrete) chances = (split.rowwise().sum() / generated.sum()).replicate(1, per_bin);
    chances = (listed_column(detector, bin).events + pseudo * chances) *
              (listed.array() + pseudo).inverse().matrix().asDiagonal();
    if (listed.sum() > 0) generated = listed;
  }
  return {bin, std::move(cells), std::move(chances), std::move(generated)};
}

/// The events are divided by the simulation's trend, and not by its count in the slice. So the
/// ratio of the data to the simulation is smooth, even where that thins out or gathers all beyond.
BinResponse of_flow_bin(const Detector& detector, const SimulatedSlices& simulated, int bin) {
  constexpr double kMostExcess = 10;  // It guards against an extrapolation that falls to nothing.
  const Index per_bin = detector.grid.slices_per_bin();
  auto [cells, events] = detector.has_listed_events() ? listed_column(detector, bin)
                                                      : split_column(detector, simulated, bin);
  Vector generated = simulated.generated.segment(bin * per_bin, per_bin);
  if (!cells.empty())
    generated = generated.cwiseMax(events.colwise().sum().transpose() / kMostExcess);
  Matrix chances = events * generated.cwiseInverse().asDiagonal();
  return {bin, std::move(cells), std::move(chances), std::move(generated)};
}

/// Gives the slices that the simulation lacks the response of the smooth description.
void extrapolate(const SimulatedSlices& simulated, Items lacking, Index cells,
                 BinResponse& response) {
  const Index per_bin = response.chances.cols();
  std::erase_if(lacking, [&](int slice) { return slice / per_bin != response.bin; });
  if (lacking.empty()) return;
  Matrix whole = Matrix::Zero(cells, per_bin);
  whole(response.cells, Eigen::all) = response.chances;
  for (const int slice : lacking) whole.col(slice % per_bin) = simulated.response_of(slice);
  response.cells = all_items(cells);
  std::erase_if(response.cells, [&](int cell) { return whole.row(cell).isZero(0); });
  response.chances = whole(response.cells, Eigen::all);
}

SparseRows rows_of(const std::vector<BinResponse>& responses, Index cells, Index per_bin) {
  SparseRows rows{.width = count_of(responses) * per_bin};
  Items next(responses.size());
  for (int cell = 0; cell < cells; ++cell) {
    for (int column = 0; const BinResponse& own : responses) {
      if (int& row = next[column]; row < count_of(own.cells) && own.cells[row] == cell) {
        for (Index i = 0; i < per_bin; ++i) {
          if (own.chances(row, i) > 1e-12 * own.chances.row(row).maxCoeff())
            rows.add(static_cast<int>(column * per_bin + i), own.chances(row, i));
        }
        ++row;
      }
      ++column;
    }
    rows.end_row();
  }
  return rows;
}

/// A flow bin's divisor is the trend, which has no error of its own.
ResponseNoise noise_of(const Detector& detector, const Folding& whole,
                       const std::vector<BinResponse>& responses) {
  if (whole.noise.fractions.size() == 0) return {};
  const Index bins = count_of(responses);
  ResponseNoise noise{.fractions = Matrix::Zero(detector.cells(), bins),
                      .variances = Matrix::Zero(detector.cells(), bins),
                      .total_variances = Vector::Zero(bins),
                      .factors = Vector::Ones(bins)};
  for (Index column = 0; const BinResponse& own : responses) {
    if (detector.grid.is_reported(own.bin)) {
      const Index known = std::ranges::lower_bound(whole.bins, own.bin) - whole.bins.begin();
      noise.fractions.col(column) = whole.noise.fractions.col(known);
      noise.variances.col(column) = whole.noise.variances.col(known);
      noise.total_variances[column] = whole.noise.total_variances[known];
      noise.factors[column] = whole.noise.factors[known];
    } else {
      noise.variances.col(column) =
          detector.response.squares.col(own.bin) / std::pow(own.generated.sum(), 2);
      noise.factors[column] = detector.acceptance(own.bin);
    }
    ++column;
  }
  return noise;
}

/// The inflow's shape is known only near the edges, so a cell that sees little else is not fitted.
void drop_far_cells(const BinGrid& grid, Index cells, std::vector<BinResponse>& responses) {
  constexpr double kLeastShare = 0.05;
  Vector inside = Vector::Zero(cells);
  Vector all = Vector::Zero(cells);
  for (const BinResponse& own : responses) {
    const Vector events = own.chances * own.generated;
    all(own.cells) += events;
    if (grid.is_reported(own.bin)) inside(own.cells) += events;
  }
  // A bin keeps its own cells, however much flows into them.
  for (const BinResponse& own : responses) {
    const Vector events = own.chances * own.generated;
    for (Index row = 0; row < events.size() && grid.is_reported(own.bin); ++row) {
      if (events[row] > events.maxCoeff() / 2) all[own.cells[row]] = 0;
    }
  }
  for (BinResponse& own : responses) {
    Items rows = all_items(count_of(own.cells));
    std::erase_if(
        rows, [&](int row) { return inside[own.cells[row]] < kLeastShare * all[own.cells[row]]; });
    own.cells = pick(own.cells, rows);
    own.chances = own.chances(rows, Eigen::all).eval();
  }
  std::erase_if(responses, [](const BinResponse& own) { return own.cells.empty(); });
}

/// The sets of bins whose response is extrapolated.
std::vector<Items> loose_bins_of(const Items& bins, const std::vector<Items>& inflows,
                                 Index per_bin) {
  std::vector<Items> sets;
  for (const Items& slices : inflows) {
    Items own = all_items(count_of(bins));
    std::erase_if(own, [&](int column) {
      return std::ranges::none_of(slices,
                                  [&](int slice) { return slice / per_bin == bins[column]; });
    });
    sets.push_back(std::move(own));
  }
  return sets;
}

/// K slices on an axis miss 1 / (K^2 - 1) of the difference that they make.
double split_error_of(const Detector& detector, const SmoothConstants& constants) {
  const Index fewest =
      std::ranges::min(detector.grid.axes, {}, &TrueAxis::slices_per_bin).slices_per_bin;
  const double missed = fewest > 1 ? 1 / static_cast<double>(fewest * fewest - 1) : 0;
  return std::hypot(missed, detector.has_listed_events() ? 0 : constants.split_error);
}

/// Whether a plain matrix holds probabilities, which tell nothing of the simulation's spectrum.
bool is_normalised(const Detector& detector) {
  if (detector.is_simulated()) return false;
  const Vector sums = detector.response.sums.colwise().sum()(detector.visible_bins());
  return sums.maxCoeff() <= 1.001 ||
         std::ranges::all_of(sums, [](double sum) { return std::abs(sum - 100) < 0.5; });
}

}  // namespace

Folding sliced_folding(const Detector& given, const Measurement& typical,
                       const UnfoldingMethod& method, Notices& assumptions) {
  const BinGrid& grid = given.grid;
  const bool has_flow = grid.axes.front().flow_bins > 0;
  if (!grid.has_edges && !has_flow) return given.whole_bins();
  if (!has_flow)
    assumptions.push_back(
        note("the response has no flow bins, so no observed event is taken to come from beyond the "
             "edges"));
  if (is_normalised(given)) {
    assumptions.push_back(
        note("the response holds probabilities, so the data are taken to have the simulation's "
             "shape within each bin; simulated counts need no such assumption"));
    return given.whole_bins();
  }
  const SimulatedSlices simulated(given, method.constants);
  if (simulated.is_irregular)
    assumptions.push_back(note(
        "the simulation fills only a region of the bins, and the data are taken to fill the same"));
  const std::vector<Items> inflows =
      unsimulated_inflow(given, simulated, typical, !method.is_classical(), assumptions);
  const EmptySlices empty(given, simulated.generated);
  auto [detector, unmeasured] =
      with_pseudo_events(given, simulated, method.constants.pseudo_events);
  const Folding whole = detector.whole_bins();
  const Index per_bin = grid.slices_per_bin();
  std::vector<BinResponse> responses;
  for (int bin = 0; bin < grid.bins(); ++bin) {
    if (grid.is_reported(bin) && !whole.measures(bin)) continue;
    BinResponse own = grid.is_reported(bin)
                          ? of_reported_bin(detector, simulated, bin, empty.are_usual)
                          : of_flow_bin(detector, simulated, bin);
    if (!empty.are_usual && simulated.smearing)
      extrapolate(simulated, empty.slices, detector.cells(), own);
    for (const Items& slices : inflows) extrapolate(simulated, slices, detector.cells(), own);
    own.chances *= detector.acceptance(bin);
    responses.push_back(std::move(own));
  }
  drop_far_cells(grid, detector.cells(), responses);
  Folding folding{.grid = grid, .unmeasured = std::move(unmeasured)};
  folding.response = Matrix::Zero(detector.cells(), count_of(responses));
  folding.simulated.resize(count_of(responses) * per_bin);
  for (Index column = 0; const BinResponse& own : responses) {
    folding.bins.push_back(own.bin);
    folding.response(own.cells, column) = own.chances * own.generated / own.generated.sum();
    folding.simulated.segment(column++ * per_bin, per_bin) =
        simulated.generated.segment(own.bin * per_bin, per_bin);
  }
  folding.loose_bins = loose_bins_of(folding.bins, inflows, per_bin);
  if (simulated.is_irregular) {
    const Vector squares =
        detector.response.squares.colwise().sum().transpose() + detector.lost_squares;
    folding.measure = simulated.generated;
    folding.measure_variances =
        squares(folding.bins).cwiseQuotient(detector.generated(folding.bins).cwiseAbs2());
    folding.simulated = {};
  }
  folding.by_slice = rows_of(responses, detector.cells(), per_bin);
  folding.noise = noise_of(detector, whole, responses);
  folding.split_errors =
      Vector::Constant(count_of(responses), split_error_of(detector, method.constants));
  return folding;
}

}  // namespace ordq
