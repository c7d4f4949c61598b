#include "unfold/pseudo_events.hpp"

#include <algorithm>

#include "unfold/empty_bins.hpp"

namespace ordq {
namespace {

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

CompletedDetector with_pseudo_events(const Detector& detector, const SimulatedSlices& simulated,
                                     double count) {
  constexpr double kLeastShare = 0.03;  // Of a bin's events; fewer pseudo-events would not matter.
  // An empty bin is so by chance if neither its neighbours nor the trend make that improbable.
  constexpr double kMostExpected = 10;
  constexpr double kRarest = 0.01;
  CompletedDetector completed{.detector = detector};
  if (!simulated.smearing || simulated.is_irregular || !EffectiveEvents::exist(detector))
    return completed;
  const Index per_bin = detector.grid.slices_per_bin();
  const EffectiveEvents events(detector);
  for (const int bin : detector.grid.reported()) {
    if (count < kLeastShare * events.observed[bin]) continue;
    add_pseudo_events(simulated, bin, count, events.weights[bin], completed.detector);
    const double trend =
        simulated.observed.segment(bin * per_bin, per_bin).sum() / events.weights[bin];
    if (events.observed[bin] == 0 &&
        (events.expected_from_neighbours(detector.grid, bin) > kMostExpected || trend < kRarest))
      completed.unmeasured.push_back(bin);
  }
  return completed;
}

}  // namespace ordq
