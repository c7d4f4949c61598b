#pragma once

#include "core/status.hpp"
#include "quantify/spectrum/margins.hpp"
#include "unfold/classical.hpp"
#include "unfold/spectrum.hpp"

namespace ordq {

/// What a spectrum's distributions have besides the estimate.
struct SpectrumDetail {
  bool intervals = true;
  bool covariance = false;  ///< With its sources.
};

/// The only way from the bins that are fitted to those that are reported. It drops the flow bins,
/// and gives 0 to each bin that is not visible.
class ReportedBins {
 public:
  explicit ReportedBins(const Detector& detector);

  [[nodiscard]] Vector values(const Vector& fitted) const;
  [[nodiscard]] Matrix covariance(const Matrix& fitted) const;
  /// The data set no limit on a bin that is not visible, so its interval reaches up to `most`.
  [[nodiscard]] Interval with_open_ends(Interval interval, double most) const;

 private:
  Index size_;
  Items fitted_;    ///< The positions of the visible, reported bins among the fitted ones,
  Items reported_;  ///< and among the reported ones.
};

/// Unfolds counts through one detector. It keeps references to its arguments. Threads may share it.
class Unfolder {
 public:
  /// A systematic variation by one standard deviation, with its name.
  using Variation = std::pair<std::string, Unfolder>;

  Unfolder(const Detector& detector, const UnfoldingMethod& method);

  /// The observed counts beyond the background, in the cells that the response reaches.
  [[nodiscard]] double signal_events(const Vector& observed) const;

  /// The variations must have the same reported bins and the same cells.
  [[nodiscard]] Spectrum unfold(const Vector& observed, SpectrumDetail detail, int threads,
                                const std::vector<Variation>& variations = {}) const;

  /// Unfolds toy experiments, whose truth is the estimate of `smooth` for the observed counts. Each
  /// draws the counts, the background's normalisation and the response's statistical error anew.
  [[nodiscard]] Closure closure_test(const Vector& observed, SpectrumUnit unit, int toys,
                                     int threads, const Monitor& monitor) const;

 private:
  /// Null for `smooth`.
  [[nodiscard]] std::shared_ptr<const ClassicalSolver> solver_with(const Params& params) const;
  [[nodiscard]] SpectrumFit solve(const ClassicalSolver* solver, const Vector& observed) const;
  [[nodiscard]] Refolding refold(const Vector& counts, const Vector& observed) const;
  [[nodiscard]] std::vector<VarianceSource> statistical_sources(const SpectrumFit& fit,
                                                                const Refolding& refolding) const;
  [[nodiscard]] MarginsAtLevel statistical_margins(const ClassicalSolver* solver,
                                                   const Vector& counts, const Vector& variances,
                                                   const Vector& observed, int threads) const;
  void add_warnings(Spectrum& spectrum) const;

  const Detector& detector_;
  const UnfoldingMethod& method_;
  std::shared_ptr<const Folding> folding_;  ///< A spectrum's intervals keep it alive.
  ReportedBins reported_;
  std::shared_ptr<const ClassicalSolver> fixed_solver_;
};

}  // namespace ordq
