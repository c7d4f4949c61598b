#include "unfold/slicing.hpp"

#include <algorithm>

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
BinResponse of_reported_bin(const Detector& detector, const SimulatedSlices& simulated, int bin) {
  constexpr double kEventsPerSlice = 3;
  const Index per_bin = detector.grid.slices_per_bin();
  auto [cells, split] = split_column(detector, simulated, bin);
  Vector generated = simulated.generated.segment(bin * per_bin, per_bin);
  generated *= split.sum() / detector.efficiencies[bin] / generated.sum();
  Matrix chances = split * generated.cwiseInverse().asDiagonal();
  if (detector.has_listed_events()) {
    const double pseudo = kEventsPerSlice * detector.response.squares.col(bin).sum() / split.sum();
    const Vector listed = detector.sliced.generated.segment(bin * per_bin, per_bin).cwiseMax(0);
    // True values that lie on a few points, as multiplicities do, have no shape within a bin.
    if ((listed.array() == 0 && generated.array() > kEventsPerSlice * pseudo).any())
      chances = (split.rowwise().sum() / generated.sum()).replicate(1, per_bin);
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
void extrapolate(const SimulatedSlices& simulated, const Items& lacking, Index cells,
                 BinResponse& response) {
  const Index per_bin = response.chances.cols();
  Matrix whole = Matrix::Zero(cells, per_bin);
  whole(response.cells, Eigen::all) = response.chances;
  for (const int slice : lacking) {
    if (slice / per_bin == response.bin) whole.col(slice % per_bin) = simulated.response_of(slice);
  }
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
  const std::vector<Items> inflows =
      unsimulated_inflow(given, simulated, typical, !method.is_classical(), assumptions);
  const Detector detector = with_pseudo_events(given, simulated, method.constants.pseudo_events);
  const Folding whole = detector.whole_bins();
  const Index per_bin = grid.slices_per_bin();
  Folding folding{.grid = grid, .loose_bins = std::vector<Items>(inflows.size())};
  std::vector<BinResponse> responses;
  for (int bin = 0; bin < grid.bins(); ++bin) {
    const bool is_reported = grid.is_reported(bin);
    if (is_reported && !std::ranges::binary_search(whole.bins, bin)) continue;
    BinResponse own = (is_reported ? of_reported_bin : of_flow_bin)(detector, simulated, bin);
    for (std::size_t edge = 0; edge < inflows.size(); ++edge) {
      if (std::ranges::none_of(inflows[edge], [&](int slice) { return slice / per_bin == bin; }))
        continue;
      extrapolate(simulated, inflows[edge], detector.cells(), own);
      if (!own.cells.empty()) folding.loose_bins[edge].push_back(count_of(responses));
    }
    own.chances *= detector.acceptance(bin);
    if (!own.cells.empty()) responses.push_back(std::move(own));
  }
  folding.response = Matrix::Zero(detector.cells(), count_of(responses));
  folding.simulated.resize(count_of(responses) * per_bin);
  for (Index column = 0; const BinResponse& own : responses) {
    folding.bins.push_back(own.bin);
    folding.response(own.cells, column) = own.chances * own.generated / own.generated.sum();
    folding.simulated.segment(column++ * per_bin, per_bin) =
        simulated.generated.segment(own.bin * per_bin, per_bin);
  }
  folding.by_slice = rows_of(responses, detector.cells(), per_bin);
  folding.noise = noise_of(detector, whole, responses);
  folding.split_errors =
      Vector::Constant(count_of(responses), split_error_of(detector, method.constants));
  return folding;
}

}  // namespace ordq
