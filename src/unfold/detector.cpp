#include "unfold/detector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/classes.hpp"
#include "quantify/spectrum/smooth_fit.hpp"
#include "unfold/edges.hpp"

namespace ordq {
namespace {

Vector generated_events(const Detector& detector) {
  return detector.response.sums.colwise().sum().transpose().cwiseQuotient(
      detector.efficiencies.cwiseMax(kLeastExpected));
}

/// By bin: the rise of ln(estimate / simulation) across it, by central differences.
Vector tilts_of(const Detector& detector, const Vector& observed) {
  constexpr double kSteepest = 4;
  const Items visible = detector.visible_bins();
  const Folding folding = detector.folding();
  const Eigen::ArrayXd ratios =
      (fit_smooth_spectrum(folding, observed, detector.total_background(observed))
           .counts.array()
           .max(kLeastExpected) /
       generated_events(detector)(visible).array())
          .log();
  Binning axis = folding.bins;
  if (is_geometric(detector.edges.segment(detector.flow_bins, detector.reported_bins() + 1)))
    axis = {.low = axis.low.array().log(), .high = axis.high.array().log()};
  const Vector middles = (axis.low + axis.high) / 2;
  Vector tilts = Vector::Zero(detector.bins());
  for (Index j = 0; j < ratios.size(); ++j) {
    const Index left = std::max<Index>(j - 1, 0);
    const Index right = std::min(j + 1, ratios.size() - 1);
    const double slope = (ratios[right] - ratios[left]) / (middles[right] - middles[left]);
    tilts[visible[j]] = std::clamp(slope * (axis.high[j] - axis.low[j]), -kSteepest, kSteepest);
  }
  return tilts;
}

/// Multiplies the weights at position x in bin j, from -1/2 to 1/2, by exp(x tilts[j]).
void tilt(const Vector& tilts, Detector& detector) {
  Vector generated = generated_events(detector);
  const double count = count_of(detector.sub_bins);
  for (double position = 0.5; const auto& [observed, lost] : std::exchange(detector.sub_bins, {})) {
    const Eigen::ArrayXd weights = (tilts.array() * (position++ / count - 0.5)).exp();
    const Vector changes = weights - 1;
    const Vector square_changes = weights.square() - 1;
    detector.response.sums += observed.sums * changes.asDiagonal();
    detector.response.squares += observed.squares * square_changes.asDiagonal();
    detector.lost_squares += lost.squares.cwiseProduct(square_changes);
    generated += (observed.sums.colwise().sum().transpose() + lost.sums).cwiseProduct(changes);
  }
  detector.response.sums = detector.response.sums.cwiseMax(0);
  detector.efficiencies = detector.response.sums.colwise().sum().transpose().cwiseQuotient(
      generated.cwiseMax(kLeastExpected));
}

}  // namespace

Items Detector::visible_bins() const {
  const Vector seen = response.sums.colwise().sum();
  Items visible = all_items(bins());
  std::erase_if(visible, [&](int bin) { return seen[bin] == 0; });
  return visible;
}

Folding Detector::folding() const {
  const Items visible = visible_bins();
  const Matrix sums = response.sums(Eigen::all, visible);
  const Vector visible_efficiencies = efficiencies(visible);
  const Vector seen = sums.colwise().sum();
  const Binning all = edges.size() > 0 ? bins_between(edges) : unit_bins(bins());
  Folding folding{.response = sums * visible_efficiencies.cwiseQuotient(seen).asDiagonal(),
                  .bins = {.low = all.low(visible), .high = all.high(visible)}};
  if (response.squares.size() == 0) return folding;
  // A simulation's columns are divided by all its events, and a matrix's by their own sums.
  const Vector factors =
      is_simulated() ? Vector::Ones(visible_efficiencies.size()) : visible_efficiencies;
  const Vector per_total = visible_efficiencies.cwiseQuotient(factors).cwiseQuotient(seen);
  const Matrix squares = response.squares(Eigen::all, visible);
  Vector total_squares = squares.colwise().sum();
  if (is_simulated()) total_squares += lost_squares(visible);
  folding.noise = {.fractions = sums * per_total.asDiagonal(),
                   .variances = squares * per_total.cwiseAbs2().asDiagonal(),
                   .total_variances = total_squares.cwiseProduct(per_total.cwiseAbs2()),
                   .factors = factors};
  return folding;
}

Background Detector::total_background(const Vector& observed) const {
  Vector counts = background;
  if (fakes.sums.size() > 0) counts += std::max((observed - background).sum(), 0.0) * fakes.sums;
  return {.counts = counts,
          .error = background_error > 0 ? Vector(background_error * background) : Vector()};
}

Simulation Simulation::of_size(Index cells, Index bins) {
  return {.observed = {Matrix::Zero(cells, bins), Matrix::Zero(cells, bins)},
          .lost = {Vector::Zero(bins), Vector::Zero(bins)},
          .fakes = {Vector::Zero(cells), Vector::Zero(cells)},
          .far_flow = {Matrix::Zero(cells, 2), Matrix::Zero(cells, 2)}};
}

Detector detector_of(Simulation simulation, const std::string& source, Notices& notices) {
  auto& [observed, lost, fakes, far_flow] = simulation;
  Index negative = 0;
  const auto clear_negative = [&](auto& sums) {
    negative += (sums.array() < 0).count();
    sums = sums.cwiseMax(0);
  };
  clear_negative(observed.sums);
  clear_negative(lost.sums);
  clear_negative(fakes.sums);
  clear_negative(far_flow.sums);
  if (negative > 0)
    notices.push_back(warning(fmt::format(
        "the weights of {} have a negative sum in {}, taken as 0; wider bins avoid that", source,
        counted(negative, "cell"))));
  const Vector generated = observed.sums.colwise().sum().transpose() + lost.sums;
  Detector detector{.response = std::move(observed),
                    .lost_squares = lost.squares,
                    .background = Vector::Zero(fakes.sums.size()),
                    .prior = generated};
  const Items visible = detector.visible_bins();
  if (visible.empty())
    throw InputError("the response has no event that is observed within the bins", {.file = source},
                     "check the edges, and that the events have a true and a measured value");
  if (generated.maxCoeff() < 1e-80)
    throw InputError("the weights are too small to be squared", {.file = source},
                     "multiply them all by a power of ten");
  if (const double share =
          far_flow.sums.sum() / (far_flow.sums.sum() + detector.response.sums.sum());
      share > 0.1)
    notices.push_back(
        warning(fmt::format("{:.0f}% of the observed events in {} have a true value far outside "
                            "the edges; check its unit, or widen the edges",
                            100 * share, source)));
  for (Index side = 0; const int end : {visible.front(), visible.back()}) {
    detector.response.sums.col(end) += far_flow.sums.col(side);
    detector.response.squares.col(end) += far_flow.squares.col(side++);
  }
  const Vector seen = detector.response.sums.colwise().sum();
  detector.efficiencies = seen.cwiseQuotient(generated.cwiseMax(kLeastExpected));
  const double all = seen.sum() + fakes.sums.sum();
  detector.fakes = {.sums = fakes.sums / all, .squares = fakes.squares / (all * all)};
  return detector;
}

Detector detector_of(const Matrix& response) {
  const bool counts_events = response == response.array().round().matrix();
  return {.response = {.sums = response, .squares = counts_events ? response : Matrix()},
          .efficiencies = Vector::Ones(response.cols()),
          .background = Vector::Zero(response.rows())};
}

void reweight_within_bins(Detector& detector, const Vector& observed) {
  if (detector.sub_bins.empty() || detector.visible_bins().size() < 2) return;
  Detector tilted = detector;
  tilt(tilts_of(detector, observed), tilted);
  // Negative weights could cancel a bin's few events; then the simulation stays as it is.
  if (tilted.visible_bins() == detector.visible_bins() && tilted.efficiencies.maxCoeff() < 1e50)
    detector = std::move(tilted);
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
