#include "unfold/unfolder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "infer/bootstrap.hpp"
#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"
#include "quantify/spectrum/smooth_fit.hpp"
#include "unfold/slicing.hpp"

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

/// A classical method leaves the background's size as it is, so one step of least squares fits
/// that.
Vector with_fitted_background(const Vector& expected, const CountLikelihood& likelihood) {
  const Matrix& errors = likelihood.background().errors;
  if (errors.cols() == 0) return expected;
  const Vector whitening = likelihood.inverse_deviations(expected);
  const Matrix effects = whitening.asDiagonal() * errors;
  const Cholesky precision(gram(effects) + Matrix::Identity(errors.cols(), errors.cols()));
  return expected +
         errors * precision.solve(effects.transpose() *
                                  whitening.cwiseProduct(likelihood.observed() - expected));
}

/// A cell that is not fitted, although events reach it, is as if it had a parameter of its own.
Refolding refolding_of(const Vector& fitted, const Vector& unfitted_cells,
                       const CountLikelihood& likelihood) {
  const Vector& observed = likelihood.observed();
  const Eigen::ArrayXd expected = (unfitted_cells.array() > 0).select(observed, fitted);
  const Eigen::ArrayXd events = expected.max(observed.array()) / likelihood.dispersions().array();
  return {.observed = observed,
          .expected = expected,
          .residuals = (observed.array() - expected).sign() *
                       likelihood.deviances(expected).array().max(0).sqrt(),
          .cells = (events >= 0.5 && unfitted_cells.array() <= 0).count()};
}

/// The log density of a signal that the background could hide falls without limit, and takes its
/// error with it. So such a bin gets half the error that the background gives a fit of it alone.
void allow_for_hidden_signal(const Matrix& contributions, const CountLikelihood& likelihood,
                             SpectrumFit& fit) {
  const Eigen::ArrayXd noise = likelihood.count_variances(likelihood.background().counts) +
                               likelihood.background_variances();
  if (likelihood.background().counts.isZero(0)) return;
  for (Index bin = 0; bin < fit.counts.size(); ++bin) {
    const Eigen::ArrayXd column = contributions.col(bin) / fit.counts[bin];
    const double alone = (column.square() * noise).sum() / std::pow(column.square().sum(), 2);
    const double variance = fit.covariance(bin, bin);
    const double doubt = std::min(4 * variance / std::pow(fit.counts[bin], 2), 1.0);
    if (const double more = doubt * doubt * alone / 4 - variance; more > 0)
      fit.smoothing(bin, bin) += more;
  }
}

/// The simulation's own noise stays in the estimate as far as the data do not resolve the bins.
Matrix error_of_measure(const Folding& folding, const SpectrumFit& fit) {
  const Matrix unresolved =
      Matrix(fit.counts.asDiagonal()) - product(fit.gain, folding.contributions(fit.slices));
  return gram(folding.measure_variances.cwiseSqrt().asDiagonal() * unresolved.transpose());
}

Notice note_of_fakes(const Detector& detector, double fakes) {
  return note(fmt::format("{:.0f} of the observed events are taken as fakes, {:.2g}% as in the "
                          "simulation, give or take {:g}%",
                          fakes, 100 * detector.fakes.sums.sum(), 100 * detector.fakes_error) +
              clause(", which is set by ", "fakes_error") +
              clause("; fakes that do not grow with the signal belong in ", "background_events"));
}

}  // namespace

ReportedBins::ReportedBins(const Folding& folding) {
  for (const int bin : folding.grid.reported()) {
    if (folding.measures(bin)) {
      fitted_.push_back(
          static_cast<int>(std::ranges::lower_bound(folding.bins, bin) - folding.bins.begin()));
      reported_.push_back(static_cast<int>(size_));
    }
    ++size_;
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

Unfolder::Unfolder(const Detector& detector, const UnfoldingMethod& method,
                   const Measurement& typical)
    : detector_(detector),
      method_(method),
      smooth_(std::make_shared<const SmoothUnfolding>(
          sliced_folding(detector, typical, method, assumptions_), method.constants)),
      folding_(method.is_classical()
                   ? std::make_shared<const Folding>(detector.whole_bins())
                   : std::shared_ptr<const Folding>(smooth_, &smooth_->folding())),
      reported_(*folding_) {
  if (method.automatic.empty()) fixed_solver_ = solver_with(method.params);
  if (const double fakes = detector.expected_fakes(typical.counts.sums).sum(); fakes > 0)
    assumptions_.push_back(note_of_fakes(detector, fakes));
}

std::shared_ptr<const ClassicalSolver> Unfolder::solver_with(const Params& params) const {
  if (fixed_solver_ || !method_.is_classical()) return fixed_solver_;
  return std::make_shared<const ClassicalSolver>(detector_, *method_.kind, params);
}

Vector Unfolder::reached_cells() const {
  return (detector_.response.sums.rowwise().sum().array() > 0).select(1, folding_->reached());
}

double Unfolder::signal_events(const Vector& observed) const {
  const Vector signal = (observed - detector_.total_background(observed).counts).cwiseMax(0);
  return signal.dot(reached_cells());
}

SpectrumFit Unfolder::solve(const ClassicalSolver* solver,
                            const Histogram<Vector>& observed) const {
  const Background background = detector_.total_background(observed.sums);
  SpectrumFit fit = solver != nullptr ? solver->solve(observed.sums, background.counts)
                                      : smooth_->fit(observed, background);
  if (!fit.counts.allFinite() || !fit.smoothing.allFinite())
    throw std::runtime_error(
        "the estimate is not finite; the counts span too many orders of magnitude");
  if (solver != nullptr) {
    fit.slices = folding_->even_slices(fit.counts);
    fit.expected = folding_->response * fit.counts + background.counts;
  }
  return fit;
}

// Linear error propagation: cells with the variances v give the covariance G diag(v) G'.
std::vector<VarianceSource> Unfolder::statistical_sources(const SpectrumFit& fit,
                                                          const Histogram<Vector>& observed,
                                                          const CountLikelihood& likelihood) const {
  const Background& background = likelihood.background();
  // RooUnfold and TUnfold take the observed counts for their variances.
  const bool is_classical = method_.is_classical();
  const Vector variances =
      is_classical ? observed.squares : likelihood.count_variances(fit.expected);
  const Vector of_background =
      background.counts.cwiseProduct(likelihood.dispersions()).cwiseMin(variances);
  Matrix gain = fit.gain;
  // Any further count also raises the fakes.
  if (detector_.fakes.sums.size() > 0) gain.colwise() -= fit.gain * detector_.fakes.sums;
  const auto propagated = [&](const Vector& of_cells) {
    return gram(of_cells.cwiseSqrt().asDiagonal() * gain.transpose());
  };
  const Matrix normalisations = product(gain, background.errors);
  std::vector<VarianceSource> sources{
      {.name = "data", .covariance = propagated(variances - of_background)},
      {.name = "response", .covariance = ResponseError(*folding_, fit.slices).propagated(fit.gain)},
      {.name = "background",
       .covariance =
           propagated(of_background +
                      (is_classical ? background.variances : likelihood.background_variances())) +
           normalisations * normalisations.transpose()}};
  if (folding_->measure_variances.size() > 0)
    sources[1].covariance += error_of_measure(*folding_, fit);
  if (fit.smoothing.size() > 0)
    sources.push_back({.name = "smoothing", .covariance = fit.smoothing});
  return sources;
}

MarginsAtLevel Unfolder::statistical_margins(const ClassicalSolver* solver, const SpectrumFit& fit,
                                             const Vector& variances,
                                             const CountLikelihood& likelihood, int threads) const {
  const Vector& counts = fit.counts;
  if (solver == nullptr) {
    return [=, contributions = folding_->contributions(fit.slices)](double level) {
      return skewed_margins(counts, variances, contributions, likelihood, level);
    };
  }
  // An empty cell has no variance, so each upper end also allows for a few unseen events.
  const Vector events = kPseudoItems * likelihood.dispersions();
  const Vector efficiencies = folding_->response.colwise().sum();
  const Vector unseen =
      (solver->with_pseudo_events(likelihood.observed(), likelihood.background().counts, events,
                                  threads) -
       counts)
          .cwiseMax(
              (folding_->response.transpose() * events).cwiseQuotient(efficiencies.cwiseAbs2()));
  return [=](double level) {
    return Margins{.below = Vector::Zero(unseen.size()), .above = unseen}.widened(variances, level);
  };
}

void Unfolder::add_warnings(Spectrum& spectrum) const {
  SampleEstimate& sample = spectrum.sample;
  const Refolding& refolding = spectrum.refolding;
  warn_of_termination(sample);
  const Vector excess = refolding.observed - detector_.total_background(refolding.observed).counts;
  const double unreached = ((1 - reached_cells().array()) * excess.array().max(0)).sum();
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
        refolding.chi_square(), counted(refolding.cells, "cell"),
        method_.is_classical()
            ? "the method may smooth too much, or the response may be wrong"
            : "its intervals are wider for that, but check the response and the background"));
}

Spectrum Unfolder::unfold(const Histogram<Vector>& observed, SpectrumDetail detail, int threads,
                          const std::vector<Variation>& variations) const {
  const std::string& automatic = method_.automatic;
  const Params params = automatic.empty()
                            ? method_.params
                            : choose_regularisation(detector_, *folding_, method_, observed);
  const std::shared_ptr<const ClassicalSolver> solver = solver_with(params);
  SpectrumFit fit = solve(solver.get(), observed);
  if (method_.stops_early && fit.stop == Termination::kStepLimit)
    fit.stop = Termination::kConverged;
  const CountLikelihood likelihood(observed, detector_.total_background(observed.sums), *folding_,
                                   fit.slices);
  const Vector counts = reported_.values(fit.counts);
  Spectrum spectrum{
      .sample = {.size = signal_events(observed.sums),
                 .distribution = {.estimate = clip(counts), .target = Target::kPopulation},
                 .stop = fit.stop},
      .counts = {.estimate = counts, .target = Target::kPopulation},
      .refolding =
          refolding_of(solver ? with_fitted_background(fit.expected, likelihood) : fit.expected,
                       reached_cells() - folding_->reached(), likelihood),
      .omits_bias = method_.is_classical()};
  if (!automatic.empty()) spectrum.chosen.set(automatic, *params.find(automatic));
  // Weights may have any unit, so the events are counted without them.
  SampleEstimate unweighted = spectrum.sample;
  unweighted.size = (observed.sums - likelihood.background().counts)
                        .cwiseMax(0)
                        .cwiseQuotient(likelihood.dispersions())
                        .dot(reached_cells());
  warn_of_size(unweighted);
  spectrum.sample.warnings = unweighted.warnings;
  add_warnings(spectrum);
  if (!detail.intervals && !detail.covariance) return spectrum;

  if (solver) {
    fit.gain = solver->gain(observed.sums, likelihood.background().counts, threads);
  } else {
    allow_for_hidden_signal(folding_->contributions(fit.slices), likelihood, fit);
  }
  std::vector<VarianceSource> sources = statistical_sources(fit, observed, likelihood);
  const Vector fitted_variances = total_covariance(sources).diagonal();
  for (VarianceSource& source : sources)
    source.covariance = reported_.covariance(source.covariance);
  Vector systematic_variances = Vector::Zero(counts.size());
  if (!solver && spectrum.refolding.is_rejected()) {
    // The Particle Data Group's scale factor: the errors grow by sqrt(chi-square / cells).
    const Refolding& fitted = spectrum.refolding;
    const double excess =
        fitted.chi_square() / static_cast<double>(std::max<Index>(fitted.cells, 1)) - 1;
    sources.push_back({.name = "misfit", .covariance = excess * total_covariance(sources)});
    systematic_variances = sources.back().covariance.diagonal();
  }
  for (const auto& [name, sides] : variations) {
    Matrix shifts(count_of(sides), counts.size());
    for (Index row = 0; const Unfolder& side : sides)
      shifts.row(row++) =
          side.reported_.values(side.solve(side.solver_with(params).get(), observed).counts) -
          counts;
    spectrum.shifts.push_back({.name = name,
                               .up = shifts.row(0),
                               .down = shifts.rows() > 1 ? Vector(shifts.row(1)) : Vector()});
    sources.push_back({.name = name, .covariance = gram(shifts) / count_of(sides)});
    systematic_variances += sources.back().covariance.diagonal();
  }
  if (detail.intervals) {
    const MarginsAtLevel statistical =
        statistical_margins(solver.get(), fit, fitted_variances, likelihood, threads);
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

}  // namespace ordq
