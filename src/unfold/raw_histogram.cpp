#include "unfold/raw_histogram.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ordq {
namespace {

/// Bins whose edges are unknown are numbered.
BinGrid grid_of(std::span<const BinnedAxis> axes, Index flow_bins) {
  const auto has_edges = [](const BinnedAxis& axis) { return axis.edges.size() > 0; };
  if (std::ranges::all_of(axes, has_edges))
    return BinGrid::between(column_of<std::vector<Vector>>(axes, &BinnedAxis::edges), flow_bins);
  BinGrid grid;
  for (const BinnedAxis& axis : axes)
    grid.axes.push_back(BinGrid::numbered(axis.bins, flow_bins).axes.front());
  return grid;
}

bool are_whole(const Vector& sums) { return sums == sums.array().round().matrix(); }

Histogram<Vector> without_flow(const RawHistogram& raw) {
  if (!raw.is_histogram) return raw.entries;
  const Items inside = grid_of(raw.axes, 1).reported();
  const auto& [sums, squares] = raw.entries;
  return {.sums = sums(inside), .squares = squares.size() > 0 ? squares(inside) : Vector()};
}

/// An array of whole numbers counts events. The error of anything else without variances is
/// unknown.
RawHistogram as_simulated(RawHistogram raw) {
  auto& [sums, squares] = raw.entries;
  if (!raw.is_histogram && are_whole(sums)) squares = sums.cwiseAbs();
  if (squares.size() == 0) squares = Vector::Zero(sums.size());
  return raw;
}

/// Axes x 2: the sums in the underflow and the overflow of each axis.
Matrix flow_sums(const BinGrid& padded, const Vector& sums) {
  Matrix outside = Matrix::Zero(padded.dimensions(), 2);
  for (int axis = 0; axis < padded.dimensions(); ++axis) {
    for (Index cell = 0; cell < sums.size(); ++cell) {
      const Index place = padded.bin_along(axis, cell);
      if (place == 0) outside(axis, 0) += sums[cell];
      if (place == padded.axes[axis].bins() - 1) outside(axis, 1) += sums[cell];
    }
  }
  return outside;
}

Items items_beside(const Items& inside, Index count) {
  Items others;
  std::ranges::set_difference(all_items(count), inside, std::back_inserter(others));
  return others;
}

/// The flow bins of a flattened true axis have no place on the grid, so their events are fakes.
Simulation simulation_of(const RawHistogram& response, const BinLayout& bins) {
  const std::size_t half = response.axes.size() / 2;
  const Index flow = response.is_histogram ? 1 : 0;
  const bool is_flattened = half < bins.axes.size();
  const BinGrid rows = grid_of(std::span(response.axes).first(half), flow);
  const BinGrid columns = grid_of(std::span(response.axes).subspan(half), flow);
  const Items cells = rows.reported();
  const Items kept = is_flattened ? columns.reported() : all_items(columns.bins());
  Simulation simulation =
      Simulation::on(grid_of(bins.axes, is_flattened ? 0 : flow), count_of(cells));
  const auto divide = [&](const Vector& entries, Matrix& observed, Vector& lost, Vector& fakes) {
    const auto all = Matrix::Map(entries.data(), rows.bins(), columns.bins());
    observed = all(cells, kept);
    lost(simulation.grid.reported()) =
        all(items_beside(cells, rows.bins()), columns.reported()).colwise().sum().transpose();
    fakes = all(cells, items_beside(kept, columns.bins())).rowwise().sum();
    return Vector(all.rowwise().sum());
  };
  auto& [grid, cell_edges, observed, lost, fakes, sliced, outside] = simulation;
  divide(response.entries.squares, observed.squares, lost.squares, fakes.squares);
  const Vector measured = divide(response.entries.sums, observed.sums, lost.sums, fakes.sums);
  if (response.keeps_flow && !is_flattened) outside = flow_sums(rows, measured);
  return simulation;
}

void set_lost_events(const RawHistogram& truth, const std::string& what, Simulation& simulation) {
  const Items reported = simulation.grid.reported();
  const Histogram<Vector> all = without_flow(as_simulated(truth));
  const Vector seen = simulation.observed.sums(Eigen::all, reported).colwise().sum();
  const Vector seen_squares = simulation.observed.squares(Eigen::all, reported).colwise().sum();
  // With negative weights, the lost events may sum to less than 0 by chance.
  const Eigen::ArrayXd slack =
      1e-4 * seen.array().abs() + 4 * (all.squares - seen_squares).array().max(0).sqrt() *
                                      (seen_squares.array() > 0).cast<double>();
  if (((all.sums - seen).array() < -slack).any())
    throw InputError(fmt::format("the truth has fewer events than {} in some bin", what),
                     truth.place,
                     fmt::format("fill it with all simulated events; {}", kResponseLayout));
  simulation.lost.sums(reported) = (all.sums - seen).cwiseMax(0);
  if (!seen_squares.isZero(0))
    simulation.lost.squares(reported) = (all.squares - seen_squares).cwiseMax(0);
}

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

}  // namespace

RawHistogram raw_histogram_in(const Record& record, const std::string& name) {
  RawHistogram raw{
      .name = name,
      .place = {.file = name},
      .row_title = record.text("row_title"),
      .is_histogram = record.integer("is_histogram") != 0,
      .keeps_flow = record.integer("keeps_flow") != 0,
      .entries = {vector_of(record.reals("sums")), vector_of(record.reals("squares"))}};
  for (std::size_t axis = 0; const std::int64_t bins : record.integers("shape")) {
    raw.axes.push_back({.bins = bins,
                        .edges = vector_of(record.reals(fmt::format("edges/{}", axis))),
                        .title = record.texts("titles")[axis]});
    ++axis;
  }
  if (record.integer("is_profile") != 0)
    throw InputError("the histogram is a profile, and holds means", raw.place,
                     "give one that holds sums of weights");
  auto& [sums, squares] = raw.entries;
  if (raw.axes.empty() || std::ranges::count(raw.axes, 0, &BinnedAxis::bins) > 0)
    throw InputError("the input is empty, or a single number", raw.place,
                     "give a number for each bin");
  if (!(sums.array().abs() < 1e100).all() || !squares.allFinite() || (squares.array() < 0).any())
    throw InputError("the input holds NaN, a number beyond 1e100 or a negative variance", raw.place,
                     "correct it");
  if (!std::ranges::all_of(raw.axes, [](const BinnedAxis& axis) { return axis.edges.allFinite(); }))
    throw InputError("the histogram has an infinite edge", raw.place, "use its flow bins for that");
  // A histogram that keeps no squared weights gives its sums in their place.
  if (squares.size() > 0 && squares == sums && !are_whole(sums)) squares = Vector();
  return raw;
}

std::pair<BinLayout, BinLayout> layouts_of(const RawHistogram& response) {
  const std::vector<BinnedAxis>& axes = response.axes;
  if (axes.size() % 2 != 0 || axes.size() > 6)
    throw InputError("the response has " + counted(count_of(axes), "dimension"), response.place,
                     "give it one to three measured axes, and then as many true ones");
  refuse_true_rows(response.row_title);
  const auto middle = axes.begin() + std::ssize(axes) / 2;
  return {{.noun = "cell", .axes = {axes.begin(), middle}, .is_of_response = true},
          {.noun = "true bin", .axes = {middle, axes.end()}, .is_of_response = true}};
}

Detector detector_of(const SimulatedHistograms& given, const BinLayout& cells,
                     const BinLayout& bins, const std::string& what, Notices& notices) {
  const auto& [response, truth, fakes] = given;
  if (!response.is_histogram && !truth && !fakes) {
    if (response.entries.sums.minCoeff() < 0)
      throw InputError(what + " has a negative cell", response.place, "set it to 0, or merge bins");
    Detector detector =
        detector_of(Matrix::Map(response.entries.sums.data(), cells.size(), bins.size()));
    detector.grid = grid_of(bins.axes, 0);
    detector.cell_edges = cells.edges();
    return detector;
  }
  Simulation simulation = simulation_of(as_simulated(response), bins);
  simulation.cell_edges = cells.edges();
  if (truth) {
    bins.require_same(truth->axes, "the truth", truth->place);
    set_lost_events(*truth, what, simulation);
  }
  if (fakes) {
    cells.require_same(fakes->axes, "the histogram of fakes", fakes->place);
    const auto [sums, squares] = without_flow(as_simulated(*fakes));
    simulation.fakes.sums += sums;
    simulation.fakes.squares += squares;
  }
  if (simulation.observed.squares.isZero(0) && !simulation.observed.sums.isZero(0))
    notices.push_back(warning(
        what + " has no squared weights, so it is taken as exact and its error is left out"));
  return detector_of(std::move(simulation), response.place.file, notices);
}

Measurement measurement_of(const RawHistogram& observed, const BinLayout& cells, Notices& notices) {
  Measurement measurement{.counts = expectation_of(observed, cells, "the sample")};
  if (observed.entries.squares.size() == 0) {
    measurement.counts.squares = measurement.counts.sums;
    if (observed.is_histogram)
      notices.push_back(
          warning(fmt::format("{} has no squared weights, so its errors are taken as Poisson's",
                              ticked(observed.name))));
  }
  if (observed.keeps_flow && observed.axes.size() == cells.axes.size())
    measurement.outside = flow_sums(grid_of(observed.axes, 1), observed.entries.sums);
  return measurement;
}

Histogram<Vector> expectation_of(const RawHistogram& given, const BinLayout& layout,
                                 const std::string& what) {
  layout.require_same(given.axes, what, given.place);
  Histogram<Vector> values = without_flow(given);
  if (values.squares.size() > 0) return values;
  if (Index lowest = 0; values.sums.minCoeff(&lowest) < 0)
    throw InputError(
        fmt::format("{} is negative in {} {}, counted from 0", what, layout.noun, lowest),
        given.place, "set it to 0, or merge bins");
  values.squares = Vector::Zero(values.sums.size());
  return values;
}

}  // namespace ordq
