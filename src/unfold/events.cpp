#include "unfold/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ordq {
namespace {

/// At each end of each axis, by the number of axes.
constexpr std::array<Index, 3> kFlowBinsOfEvents{4, 2, 1};

template <class Dense>
void add_weight(double weight, Histogram<Dense>& histogram, auto... place) {
  histogram.sums(place...) += weight;
  histogram.squares(place...) += weight * weight;
}

bool lacks_any(std::span<const double> values) {
  return std::ranges::any_of(values, [](double value) { return std::isnan(value); });
}

Index cells_between(const std::vector<Vector>& edges) {
  Index cells = 1;
  for (const Vector& own : edges) cells *= own.size() - 1;
  return cells;
}

/// The cell of these measured values. If they lie beyond the edges, it adds the weight to
/// `outside`.
std::optional<Index> cell_at(const std::vector<Vector>& edges, std::span<const double> values,
                             double weight, Matrix& outside) {
  if (lacks_any(values)) return std::nullopt;
  Index cell = 0;
  bool is_inside = true;
  for (Index axis = 0; axis < std::ssize(edges); ++axis) {
    const Index count = edges[axis].size() - 1;
    const Index place = bin_at(edges[axis], values[axis]);
    cell = cell * count + place;
    if (place >= 0 && place < count) continue;
    outside(axis, place < 0 ? 0 : 1) += weight;
    is_inside = false;
  }
  return is_inside ? std::optional(cell) : std::nullopt;
}

/// It takes an event's measured values, and then its true ones.
class SimulationSink final : public EventSink {
 public:
  SimulationSink(const EventAxes& truth, const EventAxes& measured)
      : grid_(BinGrid::between(truth.edges, kFlowBinsOfEvents.at(truth.edges.size() - 1))),
        cell_edges_(measured.edges),
        slices_per_bin_(grid_.slices_per_bin()) {}

  void clear() override {
    simulation = Simulation::on(grid_, cells_between(cell_edges_));
    simulation.cell_edges = cell_edges_;
    simulation.sliced.generated = Vector::Zero(grid_.slices());
    simulation.outside = Matrix::Zero(grid_.dimensions(), 2);
    far_events = Vector::Zero(grid_.bins());
  }

  void add(std::span<const double> values, double weight) override {
    const std::span truth = values.subspan(cell_edges_.size());
    const std::optional<Index> cell =
        cell_at(cell_edges_, values.first(cell_edges_.size()), weight, simulation.outside);
    if (lacks_any(truth)) {
      if (cell) add_weight(weight, simulation.fakes, *cell);
      return;
    }
    const Index slice = grid_.slice_at(truth);
    const Index bin = slice / slices_per_bin_;
    if (is_far(truth)) {
      if (!cell) return;
      far_events[bin] += weight;
    }
    simulation.sliced.generated[slice] += weight;
    if (!cell) return add_weight(weight, simulation.lost, bin);
    add_weight(weight, simulation.observed, *cell, bin);
    Vector& slices = simulation.sliced.observed[*cell * simulation.observed.sums.cols() + bin];
    if (slices.size() == 0) slices = Vector::Zero(slices_per_bin_);
    slices[slice % slices_per_bin_] += weight;
  }

  Simulation simulation;
  Vector far_events;  ///< By bin: the observed ones from beyond the flow bins.

 private:
  [[nodiscard]] bool is_far(std::span<const double> truth) const {
    for (std::size_t i = 0; const TrueAxis& axis : grid_.axes) {
      const double value = truth[i++];
      if (value < axis.edges[0] || value >= axis.edges[axis.bins()]) return true;
    }
    return false;
  }

  BinGrid grid_;
  std::vector<Vector> cell_edges_;
  Index slices_per_bin_;
};

class MeasurementSink final : public EventSink {
 public:
  explicit MeasurementSink(std::vector<Vector> edges) : edges_(std::move(edges)) {}

  void clear() override {
    const Vector zeros = Vector::Zero(cells_between(edges_));
    events = {
        .measurement = {.counts = {zeros, zeros}, .outside = Matrix::Zero(std::ssize(edges_), 2)}};
  }

  void add(std::span<const double> values, double weight) override {
    auto& [counts, outside] = events.measurement;
    if (const std::optional<Index> cell = cell_at(edges_, values, weight, outside)) {
      add_weight(weight, counts, *cell);
    } else {
      ++(lacks_any(values) ? events.unmeasured_events : events.events_outside);
    }
  }

  MeasuredEvents events;

 private:
  std::vector<Vector> edges_;
};

}  // namespace

Detector read_simulation(const EventFile& file, const EventAxes& truth, const EventAxes& measured,
                         Notices& notices) {
  auto [columns, edges] = measured;
  columns.insert(columns.end(), truth.columns.begin(), truth.columns.end());
  edges.insert(edges.end(), truth.edges.begin(), truth.edges.end());
  SimulationSink sink(truth, measured);
  stream_events(file, columns, edges, sink, notices);
  if (const double share = sink.far_events.sum() / sink.simulation.observed.sums.sum(); share > 0.1)
    notices.push_back(
        warning(fmt::format("{:.0f}% of the observed events in {} have a true value far outside "
                            "the edges; check its unit, or widen the edges",
                            100 * share, file.path)));
  Detector detector = detector_of(std::move(sink.simulation), file.path, notices);
  detector.far_events = std::move(sink.far_events);
  return detector;
}

MeasuredEvents read_measurements(const EventFile& file, const EventAxes& measured,
                                 Notices& notices) {
  MeasurementSink sink(measured.edges);
  Names columns = stream_events(file, measured.columns, measured.edges, sink, notices);
  sink.events.columns = std::move(columns);
  return std::move(sink.events);
}

}  // namespace ordq
