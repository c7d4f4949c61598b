#include "unfold/unfolding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "data/prevalences.hpp"
#include "unfold/closure.hpp"
#include "unfold/edges.hpp"

namespace ordq {
namespace {

/// In the margin, the prior keeps the shape of the simulation.
void set_prior(const Vector& prior, Detector& detector) {
  const Index margin = detector.margin;
  if (margin == 0) {
    detector.prior = prior;
    return;
  }
  Vector& own = detector.prior;
  const Index last = own.size() - margin - 1;
  own.head(margin) *= prior[0] / std::max(own[margin], own.head(margin).sum() + kLeastExpected);
  own.tail(margin) *=
      prior[prior.size() - 1] / std::max(own[last], own.tail(margin).sum() + kLeastExpected);
  own.segment(margin, prior.size()) = prior;
}

void check_settings(const DetectorSettings& settings, Index bins) {
  const Vector& efficiencies = settings.efficiencies;
  if (efficiencies.size() > 0 && (efficiencies.minCoeff() < 1e-100 || efficiencies.maxCoeff() > 1))
    throw InputError("an efficiency is not above 0 and at most 1", {},
                     "give each class's chance to be observed");
  if (settings.prior.size() > 0 && settings.prior.sum() == 0)
    throw InputError("the prior is all zeros", {}, "give each class a weight");
  if (settings.edges.size() > 0 && settings.edges.size() != bins + 1)
    throw InputError(
        fmt::format("the edges make {}, but the response has {}",
                    counted(settings.edges.size() - 1, "bin"), counted(bins, "column")),
        {}, "give one edge more than there are true bins");
  if (const double error = settings.background_error; std::isnan(error) || error < 0 || error > 1)
    throw InputError("the background's error is not from 0 to 1", {},
                     "give 0.1 for an error of 10%");
}

Names invisible_bins(const Detector& detector, const Names& bins) {
  Names invisible;
  for (Index bin = detector.margin; const std::string& name : bins) {
    if (detector.response.sums.col(bin++).isZero(0)) invisible.push_back(name);
  }
  return invisible;
}

/// Those that have some observed events in the simulation, but very few in effect.
Names thinly_simulated_bins(const Detector& detector, const Names& bins) {
  constexpr double kFewEvents = 5;
  Names thin;
  for (Index bin = detector.margin; const std::string& name : bins) {
    const double sum = detector.response.sums.col(bin).sum();
    if (sum > 0 && sum * sum < kFewEvents * detector.response.squares.col(bin).sum())
      thin.push_back(name);
    ++bin;
  }
  return thin;
}

void check_detector(const UnfoldingInputs& inputs, const Procedure& procedure, Notices& notices) {
  const Names invisible = invisible_bins(inputs.detector, inputs.bins);
  const Index visible = count_of(inputs.bins) - count_of(invisible);
  if (visible < 2)
    throw InputError(
        fmt::format("the response has observed events in only {}", counted(visible, "true bin")),
        {}, "choose edges that divide the simulated events");
  if (!invisible.empty())
    notices.push_back(
        warning(fmt::format("no simulated event of {} is observed, so the data cannot measure {}; "
                            "the estimate there is 0",
                            listed(invisible), invisible.size() == 1 ? "that bin" : "those bins")));
  if (const Index reached = (inputs.detector.response.sums.rowwise().sum().array() > 0).count();
      reached < visible)
    notices.push_back(warning(
        fmt::format("{} cannot determine {}; the estimate leans on the method's smoothing or start",
                    counted(reached, "cell"), counted(visible, "class"))));
  if (const Names thin = inputs.detector.is_simulated()
                             ? thinly_simulated_bins(inputs.detector, inputs.bins)
                             : Names{};
      !thin.empty())
    notices.push_back(
        warning(fmt::format("in effect the simulation has under 5 observed events of {}, too few "
                            "to know their response or its error",
                            listed(thin))));
  if (inputs.detector.response.squares.size() == 0 && !procedure.is_classical())
    notices.push_back(note("the response does not count whole events, so it is taken as exact"));
}

void check_variations(const UnfoldingInputs& inputs, Notices& notices) {
  Names taken{"", "total", "data", "response", "background", "smoothing"};
  const Names invisible = invisible_bins(inputs.detector, inputs.bins);
  for (const auto& [name, detector] : inputs.variations) {
    if (position_in(taken, name))
      throw InputError("a variation cannot be named " + ticked(name), {},
                       "give each part of the covariance a name of its own");
    taken.push_back(name);
    Names lacking = invisible_bins(detector, inputs.bins);
    std::erase_if(lacking, [&](const std::string& bin) { return position_in(invisible, bin); });
    if (!lacking.empty())
      throw InputError(
          fmt::format("variation {} has no observed event of {}", ticked(name), listed(lacking)),
          {}, "simulate it on the same bins, or merge bins that have few events");
    if (detector.is_simulated()) continue;
    const Vector ratios = detector.response.sums.colwise().sum().cwiseQuotient(
        inputs.detector.response.sums.colwise().sum());
    if (ratios.maxCoeff() > 1.05 * ratios.minCoeff())
      notices.push_back(warning(fmt::format(
          "the columns of variation {} have other sums than the response's, but it keeps "
          "the same efficiencies; only a simulation with its lost events can vary those",
          ticked(name))));
  }
}

}  // namespace

Vector UnfoldingInputs::edges() const {
  if (detector.edges.size() == 0) return {};
  return detector.edges.segment(detector.margin, detector.reported_bins() + 1);
}

void apply_settings(const DetectorSettings& settings, UnfoldingInputs& inputs) {
  check_settings(settings, inputs.detector.reported_bins());
  const auto apply_to = [&](Detector& detector) {
    if (settings.edges.size() > 0) detector.edges = extended(settings.edges, detector.margin);
    if (settings.efficiencies.size() > 0) detector.efficiencies = settings.efficiencies;
    if (settings.background.size() > 0) detector.background = settings.background;
    if (settings.prior.size() > 0) set_prior(settings.prior, detector);
    detector.background_error = settings.background_error;
  };
  apply_to(inputs.detector);
  for (NamedDetector& variation : inputs.variations) apply_to(variation.detector);
  if (inputs.bins.empty())
    inputs.bins = inputs.edges().size() > 0
                      ? names_of_bins(inputs.edges())
                      : numbers_below(static_cast<int>(inputs.detector.bins()));
}

std::vector<Spectrum> unfold_samples(const UnfoldingInputs& inputs, const UnfoldingRequest& request,
                                     Notices& notices) {
  check_detector(inputs, request.procedure, notices);
  check_variations(inputs, notices);
  const Unfolder unfolder(inputs.detector, request.procedure);
  std::vector<std::pair<std::string, Unfolder>> variations;
  variations.reserve(inputs.variations.size());
  for (const auto& [name, detector] : inputs.variations)
    variations.emplace_back(name, Unfolder(detector, request.procedure));
  const CountMatrix& observed = inputs.observed;
  const auto samples = static_cast<int>(observed.values.rows());
  for (int row = 0; row < samples; ++row) {
    if (unfolder.signal(observed.values.row(row)).sum() > 0) continue;
    throw InputError("the sample has no counts to unfold", observed.place(row),
                     "it needs some beyond the background, in a cell that the response reaches");
  }
  std::vector<Spectrum> spectra(samples);
  const auto unfold_row = [&](int row) {
    spectra[row] = unfolder.unfold(observed.values.row(row), request.wishes,
                                   std::max(1, request.threads / samples), variations);
    spectra[row].sample.name =
        observed.row_names.empty() ? std::to_string(row) : observed.row_names[row];
  };
  for_each_monitored(samples, request.threads, unfold_row, "unfolding", request.monitor);
  for (int row = 0; row < samples && request.toys > 0; ++row)
    spectra[row].closure =
        closure_test(inputs.detector, request.procedure, observed.values.row(row), request.unit,
                     request.toys, request.threads, request.monitor);
  return spectra;
}

}  // namespace ordq
