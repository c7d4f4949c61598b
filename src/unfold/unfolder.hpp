#pragma once

#include "core/status.hpp"
#include "quantify/spectrum/margins.hpp"
#include "unfold/classical.hpp"
#include "unfold/spectrum.hpp"

namespace ordq {

class SmoothUnfolding;

/// What a spectrum's distributions have besides the estimate.
struct SpectrumDetail {
  bool intervals = true;
  bool covariance = false;  ///< With its sources.
};

struct ToyExperiments {
  int count = 0;
  SpectrumUnit unit = SpectrumUnit::kCounts;
  double level = kUsualLevel;
};

/// Expected counts in the reported bins.
struct Theory {
  std::string name{};
  Histogram<Vector> counts{};  ///< The squares are the variances with which they are known.
};

/// The only way from the bins that are fitted to those that are reported. It drops the flow bins,
/// and gives 0 to each bin that is not visible.
class ReportedBins {
 public:
  explicit ReportedBins(const Folding& folding);

  [[nodiscard]] Vector values(const Vector& fitted) const;
  [[nodiscard]] Matrix covariance(const Matrix& fitted) const;
  /// The data set no limit on a bin that is not visible, so its interval reaches up to `most`.
  [[nodiscard]] Interval with_open_ends(Interval interval, double most) const;

 private:
  Index size_ = 0;
  Items fitted_;    ///< The positions of the visible, reported bins among the fitted ones,
  Items reported_;  ///< and among the reported ones.
};

/// Unfolds counts through one detector. It keeps references to the detector and the method. Threads
/// may share it.
class Unfolder {
 public:
  /// A systematic source: the detector one standard deviation away, or one up and one down.
  struct Variation {
    std::string name;
    std::vector<Unfolder> sides;
  };

  /// `typical` tells whether the data reach further beyond the edges than the simulation.
  Unfolder(const Detector& detector, const UnfoldingMethod& method, const Measurement& typical);

  /// What the result takes for granted although the data cannot settle it.
  [[nodiscard]] const Notices& assumptions() const { return assumptions_; }

  /// Whether the method has a response for this bin of the grid.
  [[nodiscard]] bool measures(int bin) const { return folding_->measures(bin); }

  /// The observed counts beyond the background, in the cells that the response reaches.
  [[nodiscard]] double signal_events(const Vector& observed) const;

  /// The variations must have the same reported bins and the same cells.
  [[nodiscard]] Spectrum unfold(const Histogram<Vector>& observed, SpectrumDetail detail,
                                int threads, const std::vector<Variation>& variations = {}) const;

  /// Folds the theory forward, and compares it with the observed counts.
  [[nodiscard]] TheoryTest test(const Theory& theory, const Histogram<Vector>& observed,
                                const std::vector<Variation>& variations = {}) const;

  /// Unfolds toy experiments, whose truth is the estimate of `smooth` for the observed counts. Each
  /// draws the counts, the background and the response's statistical error anew.
  [[nodiscard]] Closure closure_test(const Histogram<Vector>& observed, const ToyExperiments& toys,
                                     int threads, const Monitor& monitor) const;

 private:
  /// For each cell 1 if the response reaches it, and otherwise 0. The fit may use fewer.
  [[nodiscard]] Vector reached_cells() const;
  /// Null for `smooth`.
  [[nodiscard]] std::shared_ptr<const ClassicalSolver> solver_with(const Params& params) const;
  [[nodiscard]] SpectrumFit solve(const ClassicalSolver* solver,
                                  const Histogram<Vector>& observed) const;
  [[nodiscard]] std::vector<VarianceSource> statistical_sources(
      const SpectrumFit& fit, const Histogram<Vector>& observed,
      const CountLikelihood& likelihood) const;
  [[nodiscard]] MarginsAtLevel statistical_margins(const ClassicalSolver* solver,
                                                   const SpectrumFit& fit, const Vector& variances,
                                                   const CountLikelihood& likelihood,
                                                   int threads) const;
  void add_warnings(Spectrum& spectrum) const;

  const Detector& detector_;
  const UnfoldingMethod& method_;
  Notices assumptions_;
  std::shared_ptr<const SmoothUnfolding> smooth_;
  /// The one that the method uses.
  std::shared_ptr<const Folding> folding_;
  ReportedBins reported_;
  std::shared_ptr<const ClassicalSolver> fixed_solver_;
};

}  // namespace ordq
