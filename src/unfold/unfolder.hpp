#pragma once

#include "quantify/spectrum/margins.hpp"
#include "unfold/classical.hpp"
#include "unfold/spectrum.hpp"

namespace ordq {

/// What is wanted besides the estimate.
struct SpectrumWishes {
  bool share_intervals = true;
  bool count_intervals = false;
  bool covariance = false;
};

/// Unfolds counts through one detector. It keeps references to its arguments. Threads may share it.
class Unfolder {
 public:
  Unfolder(const Detector& detector, const Procedure& procedure);

  /// The counts that are left to unfold: without other causes, and in the cells that the response
  /// reaches. The following functions need some.
  [[nodiscard]] Vector signal(const Vector& observed) const;

  /// `variations` unfold through the same bins.
  [[nodiscard]] Spectrum unfold(
      const Vector& observed, const SpectrumWishes& wishes, int threads,
      const std::vector<std::pair<std::string, Unfolder>>& variations = {}) const;

  [[nodiscard]] const Folding& folding() const { return folding_; }
  /// Takes numbers by visible bin to those by reported bin, with 0 for any that is not visible.
  [[nodiscard]] Vector reported(const Vector& visible) const;

 private:
  /// Null for `smooth`.
  [[nodiscard]] std::shared_ptr<const ClassicalSolver> solver_with(const Params& params) const;
  [[nodiscard]] SpectrumFit solve(const ClassicalSolver* solver, const Vector& observed) const;
  [[nodiscard]] Refolding refold(const Vector& counts, const Vector& observed) const;
  [[nodiscard]] std::vector<CovariancePart> noise_parts(const SpectrumFit& fit,
                                                        const Vector& observed) const;
  [[nodiscard]] Margins noise_margins(const ClassicalSolver* solver, const Vector& counts,
                                      const Vector& variances, const Vector& observed,
                                      int threads) const;
  void add_warnings(Termination stop, const Vector& observed, Spectrum& spectrum) const;
  void open_invisible_bins(Spectrum& spectrum) const;

  const Detector& detector_;
  const Procedure& procedure_;
  Folding folding_;
  Items kept_;    ///< The reported ones among the visible bins.
  Items places_;  ///< Where these stand among the reported bins.
  std::shared_ptr<const ClassicalSolver> fixed_solver_;
};

}  // namespace ordq
