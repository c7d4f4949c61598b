// The goodness of fit of a theory that is folded through the detector.

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>

#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"
#include "numeric/sparse_products.hpp"
#include "quantify/spectrum/smooth_fit.hpp"
#include "unfold/interpolation.hpp"
#include "unfold/unfolder.hpp"

namespace ordq {
namespace {

/// The theory as a histogram whose errors data of this dispersion could not resolve. An empty bin
/// needs one too, or a threshold would have to lie well inside the next.
BinnedSpectrum binned_theory(const Theory& theory, const Folding& folding, double dispersion) {
  constexpr double kSlack = 0.005;
  const Vector& sums = theory.counts.sums;
  const Index rest = sums.size() - 1;
  Vector nearby = sums.cwiseMax(5 * dispersion);
  nearby.head(rest) = nearby.head(rest).cwiseMax(sums.tail(rest));
  nearby.tail(rest) = nearby.tail(rest).cwiseMax(sums.head(rest));
  Histogram<Vector> counts{.sums = sums, .squares = kSlack * dispersion * nearby};
  if (theory.counts.squares.size() > 0) counts.squares += theory.counts.squares;
  return {.grid = folding.grid,
          .bins = folding.bins,
          .counts = std::move(counts),
          .measure = folding.measure};
}

/// Cells x sources: the inflow that the simulation lacks, which is known only roughly.
Matrix loose_inflows(const Folding& folding, const Vector& slices) {
  Matrix inflows(folding.response.rows(), count_of(folding.loose_bins));
  for (Index column = 0; const Items& bins : folding.loose_bins)
    inflows.col(column++) = folding.contributions(slices)(Eigen::all, bins).rowwise().sum();
  return inflows;
}

/// Groups x cells: joins successive cells until they expect enough events to be normal.
Matrix merging_of(const Vector& events, const Vector& reached) {
  constexpr double kEnough = 10;
  Labels groups;
  int group = 0;
  double left = events.dot(reached);
  for (double held = 0; const int cell : all_items(events.size())) {
    if (held >= kEnough && left >= kEnough) {
      ++group;
      held = 0;
    }
    groups.push_back(group);
    held += events[cell] * reached[cell];
    left -= events[cell] * reached[cell];
  }
  Matrix merging = Matrix::Zero(group + 1, events.size());
  for (Index cell = 0; cell < events.size(); ++cell) merging(groups[cell], cell) = reached[cell];
  return merging;
}

/// The data, and all their errors but that of the theory's shape.
struct Comparison {
  Matrix merging;
  Histogram<Vector> observed;  ///< By cell, as is the background.
  Background background;
};

/// Of the theory and the data together, where the spectrum may have features that the theory's bins
/// hide, such as a threshold within a bin or just beyond the edges.
double joint_log_evidence(const BinnedSpectrum& theory, const Folding& folding,
                          const Comparison& data, const SmoothConstants& constants) {
  const Matrix& merging = data.merging;
  const auto below = [&](const Matrix& of_theory, const Matrix& by_cell) -> Matrix {
    return side_by_side(of_theory.transpose(), (merging * by_cell).transpose()).transpose();
  };
  Folding joint = theory.folding();
  joint.response = below(joint.response, folding.response);
  for (const auto cells : merging.rowwise()) {
    Vector row = Vector::Zero(folding.slices());
    for (Index cell = 0; cell < cells.size(); ++cell) {
      if (cells[cell] > 0)
        folding.by_slice.for_each(cell, [&](int slice, double chance) { row[slice] += chance; });
    }
    for (int slice = 0; slice < row.size(); ++slice) {
      if (row[slice] > 0) joint.by_slice.add(slice, row[slice]);
    }
    joint.by_slice.end_row();
  }
  const Index bins = theory.counts.sums.size();
  const Background& background = data.background;
  return SmoothUnfolding(std::move(joint), constants)
      .fit({.sums = below(theory.counts.sums, data.observed.sums),
            .squares = below(theory.counts.squares, data.observed.squares + background.variances)},
           {.counts = below(Vector::Zero(bins), background.counts),
            .errors = below(Matrix::Zero(bins, background.errors.cols()), background.errors)},
           {})
      .log_evidence;
}

double p_value_of(double chi_square, Index freedom) {
  return boost::math::gamma_q(static_cast<double>(freedom) / 2,
                              std::clamp(chi_square, 0.0, 1e12) / 2);
}

}  // namespace

TheoryTest Unfolder::test(const Theory& theory, const Histogram<Vector>& observed,
                          const std::vector<Variation>& variations) const {
  constexpr double kSuspicious = 0.01;
  const double least_dispersion = dispersions_of(observed).minCoeff();
  const double dispersion = least_dispersion > 0 ? least_dispersion : 1;
  const auto folded_through = [&](const Unfolder& unfolder) {
    const Folding& folding = unfolder.smooth_->folding();
    SpectrumFit fit = interpolated(binned_theory(theory, folding, dispersion), method_.constants,
                                   folding.by_slice);
    fit.expected = fit.counts + unfolder.detector_.total_background(observed.sums).counts;
    return fit;
  };
  const Folding& folding = smooth_->folding();
  const SpectrumFit fit = folded_through(*this);
  Background background = detector_.total_background(observed.sums);
  const CountLikelihood likelihood(observed, background, folding, fit.slices);
  background.variances = likelihood.background_variances();
  background.errors = side_by_side(background.errors, loose_inflows(folding, fit.slices));
  for (const Variation& variation : variations) {
    for (const Unfolder& side : variation.sides)
      background.errors =
          side_by_side(background.errors, (folded_through(side).expected - fit.expected) /
                                              std::sqrt(count_of(variation.sides)));
  }
  const Vector variances = likelihood.count_variances(fit.expected);
  Matrix by_cell = fit.covariance + gram(background.errors.transpose());
  by_cell.diagonal() += variances + background.variances;
  const Matrix merging =
      merging_of(variances.cwiseQuotient(likelihood.dispersions().cwiseAbs2()), folding.reached());
  const ResponseError response(folding, fit.slices);
  const Vector residuals = merging * (observed.sums - fit.expected);
  double chi_square = residuals.dot(
      Cholesky(sandwich(merging, by_cell) + response.propagated(merging)).solve(residuals));
  // Minus twice the log of the data's predictive probability is a chi-square plus what a hidden
  // feature costs. So it can only save a theory whose shape the interpolation has missed.
  if (p_value_of(chi_square, merging.rows()) < kSuspicious) {
    background.variances += response.cell_variances();
    const double joint = joint_log_evidence(binned_theory(theory, folding, dispersion), folding,
                                            {merging, observed, background}, method_.constants);
    chi_square = std::min(chi_square, std::max(2 * (fit.log_evidence - joint), 0.0));
  }
  return {.name = theory.name,
          .counts = theory.counts.sums,
          .folded = fit.expected,
          .chi_square = chi_square,
          .freedom = merging.rows(),
          .p_value = p_value_of(chi_square, merging.rows())};
}

}  // namespace ordq
