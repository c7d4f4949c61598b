#include "unfold/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ordq {
namespace {

/// For each bin of the grid, the number of the nearest among the reported ones.
Items nearest_reported_bins(const BinGrid& grid) {
  Items nearest(grid.bins());
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    const TrueAxis& own = grid.axes[axis];
    for (Index bin = 0; int& reported : nearest) {
      const Index place = grid.bin_along(axis, bin++) - own.flow_bins;
      reported = static_cast<int>(reported * own.reported_bins() +
                                  std::clamp<Index>(place, 0, own.reported_bins() - 1));
    }
  }
  return nearest;
}

/// In the flow bins, the prior keeps the shape of the simulation.
void set_prior(const Vector& prior, Detector& detector) {
  const Items reported = detector.grid.reported();
  Vector& whole = detector.prior;
  if (whole.size() == 0) whole = Vector::Zero(detector.bins());
  const Vector simulated = whole(reported);
  whole(reported).setZero();
  const Items nearest = nearest_reported_bins(detector.grid);
  Vector flow_sums = Vector::Constant(prior.size(), kLeastExpected);
  const Vector near = detector.far_events.size() > 0 ? whole - detector.far_events : whole;
  for (Index bin = 0; bin < near.size(); ++bin) flow_sums[nearest[bin]] += near[bin];
  const Vector factors = prior.cwiseQuotient(simulated.cwiseMax(flow_sums));
  whole = whole.cwiseProduct(factors(nearest));
  whole(reported) = prior;
}

/// The names of the reported bins for which `holds(bin)`.
Names bins_where(const Detector& detector, const Names& names, const auto& holds) {
  Names found;
  for (std::size_t i = 0; const int bin : detector.grid.reported()) {
    if (holds(bin)) found.push_back(names[i]);
    ++i;
  }
  return found;
}

Names invisible_bins(const Detector& detector, const Names& bins) {
  return bins_where(detector, bins,
                    [&](int bin) { return detector.response.sums.col(bin).isZero(0); });
}

/// The measured bins whose observed, simulated events have an effective size (Kish's) below 5.
Names thinly_simulated_bins(const Detector& detector, const Unfolder& unfolder, const Names& bins) {
  constexpr double kFewEvents = 5;
  if (!detector.is_simulated()) return {};
  return bins_where(detector, bins, [&](int bin) {
    const double sum = detector.response.sums.col(bin).sum();
    return unfolder.measures(bin) &&
           (sum == 0 || sum * sum < kFewEvents * detector.response.squares.col(bin).sum());
  });
}

[[noreturn]] void refuse_variation(const std::string& name, const Names& lacking) {
  throw InputError(
      fmt::format("variation {} has no observed event of {}", ticked(name), listed(lacking)), {},
      "simulate it on the same bins, or merge bins that have few events");
}

void check_nominal(const UnfoldingInputs& inputs, const UnfoldingMethod& method, Notices& notices) {
  const Index visible =
      count_of(inputs.bins) - count_of(invisible_bins(inputs.detector, inputs.bins));
  if (visible < 2)
    throw InputError(
        fmt::format("the response has observed events in only {}", counted(visible, "true bin")),
        {}, "fill at least two of its columns, with edges that divide the simulated events");
  if (const Index reached = (inputs.detector.response.sums.rowwise().sum().array() > 0).count();
      reached < visible)
    notices.push_back(warning(
        fmt::format("{} cannot determine {}; the estimate leans on the method's smoothing or start",
                    counted(reached, "cell"), counted(visible, "true bin"))));
  if (inputs.detector.response.squares.size() == 0 && !method.is_classical())
    notices.push_back(note("the response does not count whole events, so it is taken as exact"));
  if (const Vector sums = inputs.detector.response.sums.colwise().sum();
      !inputs.detector.is_simulated() && inputs.detector.efficiencies.isOnes(0) &&
      sums.maxCoeff() <= 1.001 && sums.minCoeff() <= 0.99)
    notices.push_back(
        note("each column of the response is divided by its sum; if those sums are "
             "efficiencies, give them as such"));
}

void check_varied(const UnfoldingInputs& inputs, const std::string& name, const Detector& varied,
                  Notices& notices) {
  if (const Names lacking = invisible_bins(varied, inputs.bins);
      lacking.size() + 2 > inputs.bins.size())
    refuse_variation(name, lacking);
  if (varied.is_simulated()) return;
  const Items visible = inputs.detector.visible_bins();
  const Vector ratios =
      varied.response.sums(Eigen::all, visible)
          .colwise()
          .sum()
          .cwiseQuotient(inputs.detector.response.sums(Eigen::all, visible).colwise().sum());
  if (ratios.maxCoeff() > 1.05 * ratios.minCoeff())
    notices.push_back(warning(
        fmt::format("the columns of variation {} have other sums than the response's, but it keeps "
                    "the same efficiencies; only a simulation with its lost events can vary those",
                    ticked(name))));
}

}  // namespace

void SharedTerms::check(const UnfoldingMethod& method) const {
  if ((efficiencies.array() < kLeastExpected || efficiencies.array() > 1).any())
    throw InputError("an efficiency is not above 0 and at most 1", {},
                     "give each true bin's probability of being observed");
  if (prior.size() == 0) return;
  if (!method.kind->takes_start)
    throw InputError("only `ibu` starts from a prior", {},
                     "add " + option("method", {"ibu"}) + ", or remove the prior");
  if (prior.sum() == 0) throw InputError("the prior is all zeros", {}, "give each bin a weight");
}

void SharedTerms::add_to(Detector& detector) const {
  if (efficiencies.size() > 0)
    (detector.is_simulated() ? detector.acceptances : detector.efficiencies) =
        efficiencies(nearest_reported_bins(detector.grid));
  if (prior.size() > 0) set_prior(prior, detector);
  detector.background = background;
  detector.background_error = background_error;
  detector.fakes_error = fakes_error;
}

void check_detectors(const UnfoldingInputs& inputs, const UnfoldingMethod& method,
                     Notices& notices) {
  check_nominal(inputs, method, notices);
  for (const auto& [name, sides] : inputs.variations) {
    for (const Detector& side : sides) check_varied(inputs, name, side, notices);
  }
}

void check_measured_bins(const UnfoldingInputs& inputs, const Unfolder& unfolder,
                         const std::vector<Unfolder::Variation>& variations, Notices& notices) {
  const auto bins = [&](const auto& holds) {
    return bins_where(inputs.detector, inputs.bins, holds);
  };
  for (const auto& [name, sides] : variations) {
    for (const Unfolder& side : sides) {
      const Names lacking =
          bins([&](int bin) { return unfolder.measures(bin) && !side.measures(bin); });
      if (!lacking.empty()) refuse_variation(name, lacking);
    }
  }
  if (const Names empty = bins([&](int bin) { return !unfolder.measures(bin); }); !empty.empty())
    notices.push_back(
        warning(fmt::format("no simulated event of {} is observed, so the data cannot measure {}; "
                            "the estimate there is 0",
                            listed(empty), empty.size() == 1 ? "that bin" : "those bins")));
  if (const Names thin = thinly_simulated_bins(inputs.detector, unfolder, inputs.bins);
      !thin.empty())
    notices.push_back(
        warning(fmt::format("in effect the simulation has under 5 observed events of {}, too few "
                            "to know their response from them alone",
                            listed(thin))));
}

}  // namespace ordq
