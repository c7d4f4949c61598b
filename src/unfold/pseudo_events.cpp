#include "unfold/pseudo_events.hpp"

#include <algorithm>

#include "quantify/spectrum/count_likelihood.hpp"

namespace ordq {
namespace {

/// Whether the two bins on some side of an empty one lead one to expect many events in it.
bool is_significantly_empty(const BinGrid& grid, const Vector& events, int bin) {
  constexpr double kImprobable = 10;
  Index stride = grid.bins();
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    stride /= grid.axes[axis].bins();
    for (const Index step : {-1, 1}) {
      const Index further = grid.bin_along(axis, bin) + 2 * step;
      if (further < 0 || further >= grid.axes[axis].bins()) continue;
      const double next = events[bin + step * stride];
      if (next * next > kImprobable * std::max(next, events[bin + 2 * step * stride])) return true;
    }
  }
  return false;
}

void add_pseudo_events(const SimulatedSlices& simulated, int bin, double count, double weight,
                       Detector& detector) {
  const Index per_bin = detector.grid.slices_per_bin();
  const Vector shape = simulated.generated.segment(bin * per_bin, per_bin);
  const Vector generated = count * weight * shape / shape.sum();
  Matrix observed(detector.cells(), per_bin);
  for (Index i = 0; i < per_bin; ++i)
    observed.col(i) = generated[i] * simulated.response_of(bin * per_bin + i);
  const Vector seen = observed.rowwise().sum();
  detector.response.sums.col(bin) += seen;
  detector.response.squares.col(bin) += weight * seen;
  detector.lost_squares[bin] += weight * std::max(generated.sum() - seen.sum(), 0.0);
  detector.generated[bin] += generated.sum();
  detector.efficiencies[bin] = detector.response.sums.col(bin).sum() / detector.generated[bin];
  if (!detector.has_listed_events()) return;
  detector.sliced.generated.segment(bin * per_bin, per_bin) += generated;
  for (Index cell = 0; cell < seen.size(); ++cell) {
    if (seen[cell] == 0) continue;
    detector.sliced.observed.try_emplace(cell * detector.bins() + bin, Vector::Zero(per_bin))
        .first->second += observed.row(cell);
  }
}

}  // namespace

Detector with_pseudo_events(Detector detector, const SimulatedSlices& simulated, double count) {
  constexpr double kLeastShare = 0.03;  // Of a bin's events; fewer pseudo-events would not matter.
  constexpr double kRarest = 0.01;  // Events that the simulation's trend must give an empty bin.
  if (!simulated.smearing || !detector.is_simulated() || detector.response.squares.isZero(0))
    return detector;
  const Items reported = detector.grid.reported();
  const Index per_bin = detector.grid.slices_per_bin();
  const Vector squares =
      detector.response.squares.colwise().sum().transpose() + detector.lost_squares;
  const Vector weights = dispersions_of({detector.generated(reported), squares(reported)});
  Vector events = Vector::Zero(detector.bins());
  events(reported) =
      detector.response.sums.colwise().sum().transpose()(reported).cwiseQuotient(weights);
  for (Index i = 0; const int bin : reported) {
    const double weight = weights[i++];
    const bool is_void =
        events[bin] == 0 &&
        (is_significantly_empty(detector.grid, events, bin) ||
         simulated.observed.segment(bin * per_bin, per_bin).sum() < kRarest * weight);
    if (!is_void && count > kLeastShare * events[bin])
      add_pseudo_events(simulated, bin, count, weight, detector);
  }
  return detector;
}

}  // namespace ordq
