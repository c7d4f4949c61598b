#include "unfold/empty_bins.hpp"

#include <algorithm>

#include "quantify/spectrum/count_likelihood.hpp"

namespace ordq {

EffectiveEvents::EffectiveEvents(const Detector& detector)
    : observed(Vector::Zero(detector.bins())), weights(Vector::Ones(detector.bins())) {
  const Items reported = detector.grid.reported();
  const Vector squares =
      detector.response.squares.colwise().sum().transpose() + detector.lost_squares;
  weights(reported) = dispersions_of({detector.generated(reported), squares(reported)});
  observed(reported) =
      detector.response.sums.colwise().sum().transpose().cwiseQuotient(weights)(reported);
}

bool EffectiveEvents::exist(const Detector& detector) {
  return detector.is_simulated() && !detector.response.squares.isZero(0);
}

double EffectiveEvents::expected_from_neighbours(const BinGrid& grid, int bin) const {
  double most = 0;
  Index stride = grid.bins();
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    stride /= grid.axes[axis].bins();
    for (const Index step : {-1, 1}) {
      const Index further = grid.bin_along(axis, bin) + 2 * step;
      if (further < 0 || further >= grid.axes[axis].bins()) continue;
      const double next = observed[bin + step * stride];
      if (next > 0)
        most = std::max(most, next * next / std::max(next, observed[bin + 2 * step * stride]));
    }
  }
  return most;
}

bool fills_only_a_region(const Detector& detector) {
  constexpr double kBeyondChance = 30;
  if (detector.grid.dimensions() == 1 || !EffectiveEvents::exist(detector)) return false;
  const EffectiveEvents events(detector);
  return std::ranges::any_of(detector.grid.reported(), [&](int bin) {
    return detector.generated[bin] == 0 &&
           events.expected_from_neighbours(detector.grid, bin) > kBeyondChance;
  });
}

EmptySlices::EmptySlices(const Detector& detector, const Vector& trend) {
  constexpr double kBeyondChance = 10;
  if (!detector.has_listed_events() || !EffectiveEvents::exist(detector)) return;
  const EffectiveEvents events(detector);
  const auto per_bin = static_cast<int>(detector.grid.slices_per_bin());
  int excess = 0;  // Of the bins with such slices over the well-filled ones without.
  for (const int bin : detector.grid.reported()) {
    if (detector.generated[bin] == 0) continue;
    const std::size_t before = slices.size();
    const double least = kBeyondChance * events.weights[bin];
    for (int slice = bin * per_bin; slice < (bin + 1) * per_bin; ++slice) {
      if (detector.sliced.generated[slice] == 0 && trend[slice] > least) slices.push_back(slice);
    }
    if (slices.size() > before) {
      ++excess;
    } else if (detector.generated[bin] > least * per_bin) {
      --excess;
    }
  }
  are_usual = excess > 0;
}

}  // namespace ordq
