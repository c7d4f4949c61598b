#include "unfold/unfolder.hpp"

#include <fmt/format.h>

#include "core/parallel.hpp"
#include "infer/bootstrap.hpp"
#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

void set_intervals(const MarginsAtLevel& margins, const Matrix& covariance,
                   const ReportedBins& bins, Spectrum& spectrum) {
  const Vector& counts = spectrum.counts.estimate;
  spectrum.counts.marginals = [=](double level) {
    return bins.with_open_ends(count_intervals(counts, margins(level)), counts.sum());
  };
  spectrum.sample.distribution.marginals = [=](double level) {
    return bins.with_open_ends(share_intervals(counts, margins(level), covariance), 1);
  };
}

/// The shares' covariance follows by the delta method.
void set_covariances(std::vector<VarianceSource> sources, Spectrum& spectrum) {
  set_sources(spectrum.counts, sources);
  const Matrix derivatives = share_derivatives(spectrum.counts.estimate);
  for (VarianceSource& source : sources)
    source.covariance = sandwich(derivatives, source.covariance);
  set_sources(spectrum.sample.distribution, std::move(sources));
}

}  // namespace

ReportedBins::ReportedBins(const Detector& detector) : size_(detector.reported_bins()) {
  for (int fitted = 0; const int bin : detector.visible_bins()) {
    if (const Index reported = bin - detector.flow_bins; reported >= 0 && reported < size_) {
      fitted_.push_back(fitted);
      reported_.push_back(static_cast<int>(reported));
    }
    ++fitted;
  }
}

Vector ReportedBins::values(const Vector& fitted) const {
  Vector all = Vector::Zero(size_);
  all(reported_) = fitted(fitted_);
  return all;
}

Matrix ReportedBins::covariance(const Matrix& fitted) const {
  Matrix all = Matrix::Zero(size_, size_);
  all(reported_, reported_) = fitted(fitted_, fitted_);
  return all;
}

Interval ReportedBins::with_open_ends(Interval interval, double most) const {
  Vector high = Vector::Constant(size_, most);
  high(reported_) = interval.high(reported_);
  return {.low = std::move(interval.low), .high = std::move(high)};
}

Unfolder::Unfolder(const Detector& detector, const UnfoldingMethod& method)
    : detector_(detector),
      method_(method),
      folding_(std::make_shared<const Folding>(detector.folding())),
      reported_(detector) {
  if (method.automatic.empty()) fixed_solver_ = solver_with(method.params);
}

std::shared_ptr<const ClassicalSolver> Unfolder::solver_with(const Params& params) const {
  if (fixed_solver_ || !method_.is_classical()) return fixed_solver_;
  return std::make_shared<const ClassicalSolver>(detector_, *method_.kind, params);
}

double Unfolder::signal_events(const Vector& observed) const {
  const Vector signal = (observed - detector_.total_background(observed).counts).cwiseMax(0);
  return signal.dot(folding_->reached());
}

SpectrumFit Unfolder::solve(const ClassicalSolver* solver, const Vector& observed) const {
  const Background background = detector_.total_background(observed);
  SpectrumFit fit = solver != nullptr ? solver->solve(observed, background.counts)
                                      : fit_smooth_spectrum(*folding_, observed, background);
  if (!fit.counts.allFinite() || !fit.smoothing.allFinite())
    throw std::runtime_error(
        "the estimate is not finite; the counts span too many orders of magnitude");
  return fit;
}

Refolding Unfolder::refold(const Vector& counts, const Vector& observed) const {
  const Background background = detector_.total_background(observed);
  const Vector weights = folding_->cell_weights(counts, background.counts);
  Vector expected = folding_->response * counts + background.counts;
  if (const double pull = background.pull(observed, expected, weights); pull != 0)
    expected += pull * background.error;
  const Eigen::ArrayXd squares = deviances(observed, expected).cwiseProduct(weights);
  return {.observed = observed,
          .expected = expected,
          .residuals = (observed - expected).array().sign() * squares.max(0).sqrt()};
}

// Linear error propagation: cells with the variances v give the covariance G diag(v) G'.
std::vector<VarianceSource> Unfolder::statistical_sources(const SpectrumFit& fit,
                                                          const Refolding& refolding) const {
  const Vector& observed = refolding.observed;
  // RooUnfold and TUnfold take the observed counts for their variances.
  const Vector& variances = method_.is_classical() ? observed : refolding.expected;
  Vector background_variances = detector_.total_background(observed).counts.cwiseMin(variances);
  const Vector signal_variances = variances - background_variances;
  Matrix gain = fit.gain;
  if (const Histogram<Vector>& fakes = detector_.fakes; fakes.sums.size() > 0) {
    gain.colwise() -= fit.gain * fakes.sums;  // Any further count also raises the fakes.
    background_variances += std::pow((observed - detector_.background).sum(), 2) * fakes.squares;
  }
  const auto propagated = [&](const Vector& of_cells) {
    return gram(of_cells.cwiseSqrt().asDiagonal() * gain.transpose());
  };
  const Vector normalisation = detector_.background_error * (gain * detector_.background);
  std::vector<VarianceSource> sources{
      {.name = "data", .covariance = propagated(signal_variances)},
      {.name = "response", .covariance = folding_->noise.propagated(fit.gain, fit.counts)},
      {.name = "background",
       .covariance = propagated(background_variances) + normalisation * normalisation.transpose()}};
  if (fit.smoothing.size() > 0)
    sources.push_back({.name = "smoothing", .covariance = fit.smoothing});
  return sources;
}

MarginsAtLevel Unfolder::statistical_margins(const ClassicalSolver* solver, const Vector& counts,
                                             const Vector& variances, const Vector& observed,
                                             int threads) const {
  const Background background = detector_.total_background(observed);
  if (solver == nullptr) {
    return [=, folding = folding_](double level) {
      return skewed_margins(counts, variances, *folding, observed, background, level);
    };
  }
  // An empty cell has no variance, so each upper end also allows for a few unseen events.
  const Vector unseen =
      (solver->with_pseudo_events(observed, background.counts, kPseudoItems, threads) - counts)
          .cwiseMax(kPseudoItems * folding_->response.colwise().sum().cwiseInverse().transpose());
  return [=](double level) {
    return Margins{.below = Vector::Zero(unseen.size()), .above = unseen}.widened(variances, level);
  };
}

void Unfolder::add_warnings(Spectrum& spectrum) const {
  SampleEstimate& sample = spectrum.sample;
  const Refolding& refolding = spectrum.refolding;
  warn_of_size(sample);
  warn_of_termination(sample);
  const Vector excess = refolding.observed - detector_.total_background(refolding.observed).counts;
  const double unreached = ((1 - folding_->reached().array()) * excess.array().max(0)).sum();
  if (unreached > 0)
    sample.warnings.push_back(fmt::format(
        "{:g} of its counts lie in cells that the response never reaches, and are left out",
        unreached));
  if (const Index cells = (excess.array() < 0).count(); cells > 0 && method_.is_classical())
    sample.warnings.push_back(
        fmt::format("the background exceeds its counts in {}, taken as 0", counted(cells, "cell")));
  if (refolding.is_rejected())
    sample.warnings.push_back(fmt::format(
        "the refolded estimate misses the observed counts, with a chi-square of {:.3g} on {}; {}",
        refolding.chi_square(), counted(refolding.cells(), "cell"),
        method_.is_classical() ? "the method may smooth too much, or the response may be wrong"
                               : "check the response and the background"));
}

Spectrum Unfolder::unfold(const Vector& observed, SpectrumDetail detail, int threads,
                          const std::vector<Variation>& variations) const {
  const std::string& automatic = method_.automatic;
  const Params params = automatic.empty()
                            ? method_.params
                            : choose_regularisation(detector_, *folding_, method_, observed);
  const std::shared_ptr<const ClassicalSolver> solver = solver_with(params);
  SpectrumFit fit = solve(solver.get(), observed);
  if (method_.stops_early && fit.stop == Termination::kStepLimit)
    fit.stop = Termination::kConverged;
  const Vector counts = reported_.values(fit.counts);
  Spectrum spectrum{
      .sample = {.size = signal_events(observed),
                 .distribution = {.estimate = clip(counts), .target = Target::kPopulation},
                 .stop = fit.stop},
      .counts = {.estimate = counts, .target = Target::kPopulation},
      .refolding = refold(fit.counts, observed)};
  if (!automatic.empty()) spectrum.chosen.set(automatic, *params.find(automatic));
  add_warnings(spectrum);
  if (!detail.intervals && !detail.covariance) return spectrum;

  if (solver)
    fit.gain = solver->gain(observed, detector_.total_background(observed).counts, threads);
  std::vector<VarianceSource> sources = statistical_sources(fit, spectrum.refolding);
  const Vector fitted_variances = total_covariance(sources).diagonal();
  for (VarianceSource& source : sources)
    source.covariance = reported_.covariance(source.covariance);
  Vector systematic_variances = Vector::Zero(counts.size());
  for (const auto& [name, varied] : variations) {
    const SpectrumFit refit = varied.solve(varied.solver_with(params).get(), observed);
    const Vector shift = varied.reported_.values(refit.counts) - counts;
    sources.push_back({.name = name, .covariance = shift * shift.transpose()});
    systematic_variances += shift.cwiseAbs2();
  }
  if (detail.intervals) {
    const MarginsAtLevel statistical =
        statistical_margins(solver.get(), fit.counts, fitted_variances, observed, threads);
    const auto margins = [=, bins = reported_](double level) {
      const auto [below, above] = statistical(level);
      return Margins{.below = bins.values(below), .above = bins.values(above)}.widened(
          systematic_variances, level);
    };
    set_intervals(margins, total_covariance(sources), reported_, spectrum);
  }
  if (detail.covariance) set_covariances(std::move(sources), spectrum);
  return spectrum;
}

Closure Unfolder::closure_test(const Vector& observed, SpectrumUnit unit, int toys, int threads,
                               const Monitor& monitor) const {
  const Background background = detector_.total_background(observed);
  const Vector counts = fit_smooth_spectrum(*folding_, observed, background).counts;
  const bool of_shares = unit == SpectrumUnit::kShares;
  const Eigen::ArrayXd truth =
      of_shares ? clip(reported_.values(counts)) : reported_.values(counts);
  Matrix estimates(toys, truth.size());
  Matrix covered(toys, truth.size());
  const auto run_toy = [&](int toy) {
    Rng rng(Key().with("toy", toy));
    Vector drawn = folding_->response * counts + background.counts +
                   detector_.background_error * rng.normal() * detector_.background;
    if (folding_->noise.fractions.size() > 0) drawn += folding_->noise.draw(counts, rng);
    for (double& count : drawn) count = rng.poisson(std::max(count, 0.0));
    const Spectrum spectrum = unfold(drawn, {}, 1);
    const Distribution& found = of_shares ? spectrum.sample.distribution : spectrum.counts;
    const auto [low, high] = found.interval(kUsualLevel);
    estimates.row(toy) = found.estimate;
    covered.row(toy) = (low.array() <= truth && truth <= high.array()).cast<double>();
  };
  for_each_monitored(toys, threads, run_toy, "unfolding toys", monitor);
  return {.bias = (truth > 0).select(estimates.colwise().mean().transpose().array() / truth - 1, 0),
          .coverage = covered.colwise().mean()};
}

}  // namespace ordq
