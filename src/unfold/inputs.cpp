#include "unfold/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/prevalences.hpp"
#include "unfold/edges.hpp"

namespace ordq {
namespace {

/// scikit-learn's confusion matrices have the true classes in rows. A title such as `measured/true`
/// names the rows first.
void refuse_true_rows(const std::string& title) {
  std::string words = casefold(title.substr(0, title.find_first_of("\\/|")));
  std::ranges::replace_if(words, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  for (const std::string& word : words_of(words)) {
    if (position_in({"true", "truth", "actual", "gold", "gen", "generated"}, word))
      throw InputError("the response's rows have the title " + ticked(title), {}, kResponseLayout);
  }
}

/// `values` may be empty. Otherwise there must be `size` of them, and none may be negative.
void require_one_for_each(std::string_view name, const Vector& values, Index size,
                          std::string_view noun, const Place& place = {}) {
  if (values.size() == 0) return;
  if (values.size() != size)
    throw InputError(fmt::format("{} has {}, but the response has {}", name,
                                 counted(values.size(), "number"), counted(size, noun)),
                     place, fmt::format("give one for each; {}", kResponseLayout));
  if (Index lowest = 0; values.minCoeff(&lowest) < 0)
    throw InputError(fmt::format("{} is negative in {} {}, counted from 0", name, noun, lowest),
                     place, "set it to 0, or merge bins");
}

void require_edges_of(const Vector& edges, Index size, std::string_view noun) {
  if (edges.size() == 0) return;
  require_ascending(edges, "");
  if (edges.size() != size + 1)
    throw InputError(fmt::format("the edges make {}, but the response has {}",
                                 counted(edges.size() - 1, noun), size),
                     {}, fmt::format("give one edge more than there are {}s", noun));
}

void check_shapes(const UnfoldingInputs& inputs) {
  const Index cells = inputs.detector.cells();
  const Index bins = inputs.detector.reported_bins();
  refuse_true_rows(inputs.row_title);
  for (Index row = 0; row < inputs.observed.values.rows(); ++row)
    require_one_for_each("the sample", inputs.observed.values.row(row), cells, "cell",
                         inputs.observed.place(row));
  require_one_for_each("the background", inputs.background, cells, "cell");
  require_one_for_each("the list of efficiencies", inputs.efficiencies, bins, "true bin");
  require_one_for_each("the prior", inputs.prior, bins, "true bin");
  require_edges_of(inputs.edges, bins, "true bin");
  require_edges_of(inputs.cell_edges, cells, "cell");
  for (const auto& [name, varied] : inputs.variations) {
    if (varied.cells() != cells || varied.reported_bins() != bins)
      throw InputError(
          fmt::format("variation {} is on other bins than the response: it has {} and {}",
                      ticked(name), counted(varied.cells(), "cell"),
                      counted(varied.reported_bins(), "true bin")),
          {}, "fill it with the same cells and true bins");
  }
}

void check_efficiencies(const UnfoldingInputs& inputs, Notices& notices) {
  const Vector& efficiencies = inputs.efficiencies;
  if (efficiencies.size() == 0) {
    const Vector sums = inputs.detector.response.sums.colwise().sum();
    if (!inputs.detector.is_simulated() && sums.maxCoeff() <= 1.001 && sums.minCoeff() <= 0.99)
      notices.push_back(
          note("each column of the response is divided by its sum; if those sums are "
               "efficiencies, give them as such"));
  } else if (inputs.detector.is_simulated()) {
    throw InputError("efficiencies are for a plain array, and this response is a simulation", {},
                     "give all simulated events as `truth`");
  } else if (efficiencies.minCoeff() < kLeastExpected || efficiencies.maxCoeff() > 1) {
    throw InputError("an efficiency is not above 0 and at most 1", {},
                     "give each true bin's probability of being observed");
  }
}

void check_prior(const Vector& prior, const UnfoldingMethod& method) {
  if (prior.size() == 0) return;
  if (!method.kind->takes_start)
    throw InputError("only `ibu` starts from a prior", {},
                     "add " + option("method", {"ibu"}) + ", or remove the prior");
  if (prior.sum() == 0) throw InputError("the prior is all zeros", {}, "give each bin a weight");
}

/// In the flow bins, the prior keeps the shape of the simulation.
void set_prior(const Vector& prior, Detector& detector) {
  const Index flow = detector.flow_bins;
  if (flow == 0) {
    detector.prior = prior;
    return;
  }
  Vector& whole = detector.prior;
  const Index last = whole.size() - flow - 1;
  whole.head(flow) *= prior[0] / std::max(whole[flow], whole.head(flow).sum() + kLeastExpected);
  whole.tail(flow) *=
      prior[prior.size() - 1] / std::max(whole[last], whole.tail(flow).sum() + kLeastExpected);
  whole.segment(flow, prior.size()) = prior;
}

void complete(const UnfoldingInputs& inputs, Detector& detector) {
  if (!detector.is_simulated() && detector.response.sums.minCoeff() < 0)
    throw InputError("a response has a negative cell", {}, "set it to 0, or merge bins");
  if (inputs.edges.size() > 0 && detector.edges.size() == 0)
    detector.edges = extended(inputs.edges, detector.flow_bins);
  if (inputs.efficiencies.size() > 0) detector.efficiencies = inputs.efficiencies;
  if (inputs.background.size() > 0) detector.background = inputs.background;
  if (inputs.prior.size() > 0) set_prior(inputs.prior, detector);
  detector.background_error = inputs.background_error;
}

Names invisible_bins(const Detector& detector, const Names& bins) {
  Names invisible;
  for (Index bin = detector.flow_bins; const std::string& name : bins) {
    if (detector.response.sums.col(bin++).isZero(0)) invisible.push_back(name);
  }
  return invisible;
}

/// The visible bins whose observed, simulated events have an effective size (Kish's) below 5.
Names thinly_simulated_bins(const Detector& detector, const Names& bins) {
  constexpr double kFewEvents = 5;
  Names thin;
  if (!detector.is_simulated()) return thin;
  for (Index bin = detector.flow_bins; const std::string& name : bins) {
    const double sum = detector.response.sums.col(bin).sum();
    if (sum > 0 && sum * sum < kFewEvents * detector.response.squares.col(bin).sum())
      thin.push_back(name);
    ++bin;
  }
  return thin;
}

void check_detector(const UnfoldingInputs& inputs, const UnfoldingMethod& method,
                    Notices& notices) {
  const Names invisible = invisible_bins(inputs.detector, inputs.bins);
  const Index visible = count_of(inputs.bins) - count_of(invisible);
  if (visible < 2)
    throw InputError(
        fmt::format("the response has observed events in only {}", counted(visible, "true bin")),
        {}, "fill at least two of its columns, with edges that divide the simulated events");
  if (!invisible.empty())
    notices.push_back(
        warning(fmt::format("no simulated event of {} is observed, so the data cannot measure {}; "
                            "the estimate there is 0",
                            listed(invisible), invisible.size() == 1 ? "that bin" : "those bins")));
  if (const Index reached = (inputs.detector.response.sums.rowwise().sum().array() > 0).count();
      reached < visible)
    notices.push_back(warning(
        fmt::format("{} cannot determine {}; the estimate leans on the method's smoothing or start",
                    counted(reached, "cell"), counted(visible, "true bin"))));
  if (const Names thin = thinly_simulated_bins(inputs.detector, inputs.bins); !thin.empty())
    notices.push_back(
        warning(fmt::format("in effect the simulation has under 5 observed events of {}, too few "
                            "to know their response or its error",
                            listed(thin))));
  if (inputs.detector.response.squares.size() == 0 && !method.is_classical())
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
    const Items visible = inputs.detector.visible_bins();
    const Vector ratios =
        detector.response.sums(Eigen::all, visible)
            .colwise()
            .sum()
            .cwiseQuotient(inputs.detector.response.sums(Eigen::all, visible).colwise().sum());
    if (ratios.maxCoeff() > 1.05 * ratios.minCoeff())
      notices.push_back(warning(fmt::format(
          "the columns of variation {} have other sums than the response's, but it keeps "
          "the same efficiencies; only a simulation with its lost events can vary those",
          ticked(name))));
  }
}

}  // namespace

void check_and_complete(UnfoldingInputs& inputs, const UnfoldingMethod& method, Notices& notices) {
  check_shapes(inputs);
  check_efficiencies(inputs, notices);
  check_prior(inputs.prior, method);
  if (inputs.bins.empty())
    inputs.bins = inputs.edges.size() > 0
                      ? names_of_bins(inputs.edges)
                      : numbers_below(static_cast<int>(inputs.detector.reported_bins()));
  const auto complete_detector = [&](Detector& detector) {
    complete(inputs, detector);
    if (!method.is_classical()) reweight_within_bins(detector, inputs.observed.values.row(0));
  };
  complete_detector(inputs.detector);
  for (NamedDetector& variation : inputs.variations) complete_detector(variation.detector);
  check_detector(inputs, method, notices);
  check_variations(inputs, notices);
}

}  // namespace ordq
