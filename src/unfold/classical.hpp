#pragma once

#include "quantify/spectrum/spectrum_fit.hpp"
#include "unfold/detector.hpp"
#include "unfold/unfolding_method.hpp"

namespace ordq {

/// IBU, RUN or least squares with fixed parameters, on a detector's visible bins. Each subtracts
/// the `background` from the observed counts. Threads may share it.
class ClassicalSolver {
 public:
  ClassicalSolver(const Detector& detector, const Method& method, const Params& params);

  /// The fit has no gain matrix.
  [[nodiscard]] SpectrumFit solve(const Vector& observed, const Vector& background) const;

  /// The derivatives of the estimate by the observed counts, by finite differences.
  [[nodiscard]] Matrix gain(const Vector& observed, const Vector& background, int threads) const;

  /// By bin: its estimate after the cell most typical of it has got its `events` more.
  [[nodiscard]] Vector with_pseudo_events(const Vector& observed, const Vector& background,
                                          const Vector& events, int threads) const;

 private:
  Vector efficiencies_;
  Vector reached_;       ///< By cell: 1 if any bin contributes to it, and otherwise 0.
  Items typical_cells_;  ///< By bin.
  Solver solver_;
};

/// The method's parameters, with the automatic one at the minimum of the Bayesian information
/// criterion (Schwarz, 1978): deviance + ln(events) x effective parameters.
Params choose_regularisation(const Detector& detector, const Folding& folding,
                             const UnfoldingMethod& method, const Histogram<Vector>& measured);

}  // namespace ordq
