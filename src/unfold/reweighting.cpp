#include "unfold/reweighting.hpp"

#include <algorithm>

#include "unfold/edges.hpp"

namespace ordq {
namespace {

Vector generated_events(const Detector& detector) {
  return detector.response.sums.colwise().sum().transpose().cwiseQuotient(
      detector.efficiencies.cwiseMax(kLeastExpected));
}

/// By bin: how much the logarithm of the estimate over the simulation rises across it.
Vector tilts_of(const Detector& detector, const Vector& observed) {
  constexpr double kSteepest = 4;
  const Items visible = detector.visible_bins();
  const Folding folding = detector.folding();
  const Eigen::ArrayXd ratios =
      (fit_smooth_spectrum(folding, observed, detector.background_of(observed))
           .counts.array()
           .max(kLeastExpected) /
       generated_events(detector)(visible).array())
          .log();
  Binning axis = folding.bins;
  if (is_geometric(detector.edges.segment(detector.margin, detector.reported_bins() + 1)))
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

void tilt(const Vector& tilts, Detector& detector) {
  Vector generated = generated_events(detector);
  const double count = count_of(detector.slices);
  for (double place = 0.5; const auto& [observed, lost] : std::exchange(detector.slices, {})) {
    const Eigen::ArrayXd weights = (tilts.array() * (place++ / count - 0.5)).exp();
    const Vector gains = weights - 1;
    const Vector squared_gains = weights.square() - 1;
    detector.response.sums += observed.sums * gains.asDiagonal();
    detector.response.squares += observed.squares * squared_gains.asDiagonal();
    detector.lost_squares += lost.squares.cwiseProduct(squared_gains);
    generated += (observed.sums.colwise().sum().transpose() + lost.sums).cwiseProduct(gains);
  }
  detector.response.sums = detector.response.sums.cwiseMax(0);
  detector.efficiencies = detector.response.sums.colwise().sum().transpose().cwiseQuotient(
      generated.cwiseMax(kLeastExpected));
}

}  // namespace

void reweight_within_bins(UnfoldingInputs& inputs) {
  const Vector observed = inputs.observed.values.row(0);
  const auto reweight = [&](Detector& detector) {
    if (detector.slices.empty() || detector.visible_bins().size() < 2) return;
    // Negative weights could cancel a bin's few events; then the simulation stays as it is.
    Detector tilted = detector;
    tilt(tilts_of(detector, observed), tilted);
    if (tilted.visible_bins() == detector.visible_bins() && tilted.efficiencies.maxCoeff() < 1e50)
      detector = std::move(tilted);
  };
  reweight(inputs.detector);
  for (NamedDetector& variation : inputs.variations) reweight(variation.detector);
}

}  // namespace ordq
