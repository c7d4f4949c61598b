#pragma once

#include "infer/bootstrap.hpp"
#include "infer/sample_estimate.hpp"
#include "quantify/spectrum/smooth_fit.hpp"
#include "unfold/detector.hpp"
#include "unfold/procedure.hpp"

namespace ordq {

/// IBU, RUN or least squares at one setting, on a detector's visible bins. Threads may share it.
class ClassicalSolver {
 public:
  ClassicalSolver(const Detector& detector, const Method& method, const Params& params);

  /// `others` are the counts of other causes. The fit has no gain.
  [[nodiscard]] SpectrumFit solve(const Vector& observed, const Vector& others) const;

  /// By finite differences, at two solutions for each cell.
  [[nodiscard]] Matrix gain(const Vector& observed, const Vector& others, int threads) const;

  /// Row j is the solution once the cell that is typical of bin j gains `kPseudoItems` events.
  [[nodiscard]] Matrix with_pseudo_events(const Vector& observed, const Vector& others,
                                          int threads) const;

  /// Sets the interval of the shares by redrawing the counts as Poisson's.
  void bootstrap(const Vector& observed, const Vector& others, int threads,
                 SampleEstimate& estimate) const;

 private:
  Vector efficiencies_;
  Vector reached_;       ///< 1 or 0 for each cell.
  Items typical_cells_;  ///< By bin.
  Solver solver_;
};

/// The procedure's parameters, with the automatic one at the least value of Schwarz's criterion:
/// the deviance, plus ln(events) for each effective parameter.
Params choose_strength(const Detector& detector, const Folding& folding, const Procedure& procedure,
                       const Vector& observed);

}  // namespace ordq
