#include "unfold/unfolder.hpp"

#include <fmt/format.h>

#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

void set_intervals(const Margins& margins, const Matrix& covariance, Spectrum& spectrum) {
  Values& counts = spectrum.counts;
  counts.low = (counts.estimate - margins.below).cwiseMax(0);
  counts.high = counts.estimate + margins.above;
  const Margins of_shares = margins_of_shares(counts.estimate, margins, covariance);
  Distribution& shares = spectrum.sample.distribution;
  const Interval ends{.low = (shares.estimate - of_shares.below).cwiseMax(0),
                      .high = (shares.estimate + of_shares.above).cwiseMin(1)};
  shares.marginals = [ends](double /*level*/) { return ends; };
}

}  // namespace

Unfolder::Unfolder(const Detector& detector, const Procedure& procedure)
    : detector_(detector), procedure_(procedure), folding_(detector.folding()) {
  for (int position = 0; const int bin : detector.visible_bins()) {
    if (const Index place = bin - detector.margin; place >= 0 && place < detector.reported_bins()) {
      kept_.push_back(position);
      places_.push_back(static_cast<int>(place));
    }
    ++position;
  }
  if (procedure.automatic.empty()) fixed_solver_ = solver_with(procedure.params);
}

std::shared_ptr<const ClassicalSolver> Unfolder::solver_with(const Params& params) const {
  if (fixed_solver_ || !procedure_.is_classical()) return fixed_solver_;
  return std::make_shared<const ClassicalSolver>(detector_, *procedure_.method, params);
}

Vector Unfolder::signal(const Vector& observed) const {
  return (observed - detector_.other_causes(observed)).cwiseMax(0).cwiseProduct(folding_.reached());
}

Vector Unfolder::reported(const Vector& visible) const {
  Vector values = Vector::Zero(detector_.reported_bins());
  values(places_) = visible(kept_);
  return values;
}

SpectrumFit Unfolder::solve(const ClassicalSolver* solver, const Vector& observed) const {
  const Background others = detector_.background_of(observed);
  SpectrumFit fit = solver != nullptr ? solver->solve(observed, others.counts)
                                      : fit_smooth_spectrum(folding_, observed, others);
  if (!fit.counts.allFinite() || !fit.smoothing.allFinite())
    throw std::runtime_error(
        "the estimate is not finite; the counts span too many orders of magnitude");
  return fit;
}

Refolding Unfolder::refold(const Vector& counts, const Vector& observed) const {
  const Background others = detector_.background_of(observed);
  const Vector weights =
      folding_.reached().cwiseQuotient(folding_.dispersions(counts, others.counts));
  Vector expected = folding_.response * counts + others.counts;
  if (const double pull = others.pull(observed, expected, weights); pull != 0)
    expected += pull * others.error;
  const Eigen::ArrayXd squares = deviances(observed, expected).cwiseProduct(weights);
  return {.observed = observed,
          .expected = expected,
          .residuals = (observed - expected).array().sign() * squares.max(0).sqrt()};
}

std::vector<CovariancePart> Unfolder::noise_parts(const SpectrumFit& fit,
                                                  const Vector& observed) const {
  const auto effect_of = [](const Matrix& gain, const Vector& variances) {
    return gram(variances.cwiseSqrt().asDiagonal() * gain.transpose());
  };
  const Vector others = detector_.other_causes(observed);
  // RooUnfold and TUnfold take the observed counts for their variances.
  const Vector variances =
      procedure_.is_classical() ? observed : refold(fit.counts, observed).expected;
  Matrix gain = fit.gain;
  Vector other_variances = others.cwiseMin(variances);
  const Vector signal_variances = variances - other_variances;
  if (const Histogram<Vector>& fakes = detector_.fakes; fakes.sums.size() > 0) {
    gain.colwise() -= fit.gain * fakes.sums;  // Any further count also raises the fakes.
    other_variances += std::pow((observed - detector_.background).sum(), 2) * fakes.squares;
  }
  const Vector size_effect = detector_.background_error * (gain * detector_.background);
  std::vector<CovariancePart> parts{
      {"data", effect_of(gain, signal_variances)},
      {"response", folding_.noise.covariance_after(fit.gain, fit.counts)},
      {"background", effect_of(gain, other_variances) + size_effect * size_effect.transpose()}};
  if (fit.smoothing.size() > 0) parts.push_back({"smoothing", fit.smoothing});
  return parts;
}

Margins Unfolder::noise_margins(const ClassicalSolver* solver, const Vector& counts,
                                const Vector& variances, const Vector& observed,
                                int threads) const {
  if (solver == nullptr)
    return skewed_margins(counts, variances, folding_, observed, detector_.background_of(observed),
                          kUsualLevel);
  // An empty cell has no variance, so the bin behind it gets room for a few events.
  const Matrix raised =
      solver->with_pseudo_events(observed, detector_.other_causes(observed), threads);
  const Vector least = kPseudoItems * folding_.response.colwise().sum().cwiseInverse();
  Margins margins{.below = Vector::Zero(counts.size()),
                  .above = (raised.diagonal() - counts).cwiseMax(least)};
  margins.widen(critical_value(kUsualLevel) * variances.cwiseMax(0).cwiseSqrt());
  return margins;
}

void Unfolder::add_warnings(Termination stop, const Vector& observed, Spectrum& spectrum) const {
  SampleEstimate& sample = spectrum.sample;
  warn_of_size(sample);
  if (stop != Termination::kStepLimit || !procedure_.counts_steps) sample.stop = stop;
  warn_of_termination(sample);
  const Vector excess = observed - detector_.other_causes(observed);
  const Vector unreached = (1 - folding_.reached().array()) * excess.array().max(0);
  if (unreached.sum() > 0)
    sample.warnings.push_back(fmt::format(
        "{:g} of its counts lie in cells that the response never reaches, and are left out",
        unreached.sum()));
  if (const Index cells = (excess.array() < 0).count(); cells > 0 && procedure_.is_classical())
    sample.warnings.push_back(
        fmt::format("the background exceeds its counts in {}, taken as 0", counted(cells, "cell")));
  if (const Refolding& refolding = spectrum.refolding; refolding.misses())
    sample.warnings.push_back(fmt::format(
        "the refolded estimate misses the observed counts, with a chi-square of {:.3g} on {}; {}",
        refolding.chi_square(), counted(refolding.cells(), "cell"),
        procedure_.is_classical() ? "the method may smooth too much, or the response may be wrong"
                                  : "check the response and the background"));
}

void Unfolder::open_invisible_bins(Spectrum& spectrum) const {
  const Eigen::ArrayXd visible = reported(Vector::Ones(folding_.bins.size()));
  Values& counts = spectrum.counts;
  counts.high = (visible > 0).select(counts.high, counts.estimate.sum());
  Interval ends = spectrum.sample.distribution.interval(kUsualLevel);
  ends.high = (visible > 0).select(ends.high, 1);
  spectrum.sample.distribution.marginals = [ends](double /*level*/) { return ends; };
}

Spectrum Unfolder::unfold(const Vector& observed, const SpectrumWishes& wishes, int threads,
                          const std::vector<std::pair<std::string, Unfolder>>& variations) const {
  const std::string& automatic = procedure_.automatic;
  const Params params = automatic.empty()
                            ? procedure_.params
                            : choose_strength(detector_, folding_, procedure_, observed);
  const std::shared_ptr<const ClassicalSolver> solver = solver_with(params);
  SpectrumFit fit = solve(solver.get(), observed);
  const Vector counts = reported(fit.counts);
  Spectrum spectrum{
      .sample = {.size = signal(observed).sum(),
                 .distribution = {.estimate = clip(counts), .target = Target::kPopulation}},
      .counts = {.estimate = counts},
      .refolding = refold(fit.counts, observed)};
  if (!automatic.empty()) spectrum.chosen.set(automatic, *params.find(automatic));
  add_warnings(fit.stop, observed, spectrum);

  const Vector others = detector_.other_causes(observed);
  const bool bootstraps = wishes.share_intervals && solver && !detector_.is_simulated() &&
                          variations.empty() && detector_.background_error == 0;
  if (wishes.count_intervals || wishes.covariance || (wishes.share_intervals && !bootstraps)) {
    if (solver) fit.gain = solver->gain(observed, others, threads);
    std::vector<CovariancePart> parts = noise_parts(fit, observed);
    const Margins visible =
        noise_margins(solver.get(), fit.counts, sum_of(parts).diagonal(), observed, threads);
    Margins margins{.below = reported(visible.below), .above = reported(visible.above)};
    for (auto& [name, covariance] : parts) {
      const Matrix kept = covariance(kept_, kept_);
      covariance = Matrix::Zero(counts.size(), counts.size());
      covariance(places_, places_) = kept;
    }
    for (const auto& [name, varied] : variations) {
      const Vector shift =
          varied.reported(varied.solve(varied.solver_with(params).get(), observed).counts) - counts;
      parts.push_back({name, shift * shift.transpose()});
      margins.widen(critical_value(kUsualLevel) * shift);
    }
    if (wishes.share_intervals || wishes.count_intervals) {
      set_intervals(margins, sum_of(parts), spectrum);
      open_invisible_bins(spectrum);
    }
    if (wishes.covariance) spectrum.parts = std::move(parts);
  }
  if (bootstraps) solver->bootstrap(observed, others, threads, spectrum.sample);
  return spectrum;
}

}  // namespace ordq
