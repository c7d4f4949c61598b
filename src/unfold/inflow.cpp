#include "unfold/inflow.hpp"

#include <fmt/format.h>

#include <cmath>

namespace ordq {
namespace {

/// The lower end of an axis has the side 0, and the upper one 1.
struct Edge {
  int axis;
  int side;
};

/// How many bins beyond the edge this one lies. The outermost reported bin has 0.
Index steps_beyond(const BinGrid& grid, Edge edge, int bin) {
  const TrueAxis& axis = grid.axes[edge.axis];
  const Index place = grid.bin_along(edge.axis, bin);
  return axis.flow_bins - (edge.side == 0 ? place : axis.bins() - 1 - place);
}

/// The flow slices in which the simulation has far fewer observed events than its own trend
/// predicts. Empty unless they would matter.
Items lacking_slices(const Detector& detector, const SimulatedSlices& simulated, Edge edge) {
  const Index per_bin = detector.grid.slices_per_bin();
  Items slices;
  double lacking = 0;
  double in_those = 0;
  double predicted = 0;
  double inside = 0;
  double inside_squares = 0;
  for (int bin = 0; bin < detector.bins(); ++bin) {
    const Index steps = steps_beyond(detector.grid, edge, bin);
    const double seen = steps >= 0 ? detector.response.sums.col(bin).sum() : 0;
    if (steps == 0) {
      inside += seen;
      inside_squares += detector.response.squares.col(bin).sum();
    }
    if (steps <= 0) continue;
    const Vector trend = simulated.observed.segment(bin * per_bin, per_bin);
    const Vector found = detector.has_listed_events()
                             ? Vector(listed_column(detector, bin).events.colwise().sum())
                             : Vector(trend * (seen / std::max(trend.sum(), kLeastExpected)));
    predicted += trend.sum();
    lacking += trend.sum() - found.sum();
    for (Index i = 0; i < per_bin; ++i) {
      if (found[i] >= trend[i] / 4) continue;
      slices.push_back(static_cast<int>(bin * per_bin + i));
      in_those += trend[i];
    }
  }
  lacking = std::min(lacking, in_those);
  const bool matters =
      lacking > predicted / 5 && lacking > inside / 200 && lacking * inside > 10 * inside_squares;
  return matters ? slices : Items();
}

enum class Reach : std::uint8_t { kAsSimulated, kFurther, kUnknown };

/// Compares the events that are measured beyond the edge with those measured at it.
Reach reach_of_data(const Detector& detector, const Smearing& smearing, const Measurement& data,
                    Edge edge) {
  const Index edge_cell = smearing.cell_at_edge(edge.axis, edge.side);
  const auto beyond_and_at = [&](const Vector& counts) {
    std::pair sums{0.0, 0.0};
    for (Index cell = 0; cell < counts.size(); ++cell) {
      const Index steps = (smearing.cell_along(edge.axis, cell) - edge_cell) * (2 * edge.side - 1);
      if (steps >= 0) (steps > 0 ? sums.first : sums.second) += counts[cell];
    }
    return sums;
  };
  const Vector background = detector.total_background(data.counts.sums).counts;
  auto [simulated_beyond, simulated_at] = beyond_and_at(detector.response.sums.rowwise().sum());
  auto [beyond, at] = beyond_and_at(data.counts.sums - background);
  const double weight = beyond_and_at(data.counts.squares).second / std::max(at, kLeastExpected);
  // Outside the cells the background is unknown.
  if (data.outside.size() > 0 && detector.outside.size() > 0 &&
      beyond_and_at(detector.background.sums).second < at / 20) {
    simulated_beyond += detector.outside(edge.axis, edge.side);
    beyond += data.outside(edge.axis, edge.side);
  }
  if (at <= 0 || simulated_at <= 0)
    return Reach::kAsSimulated;  // Nothing flows into an empty cell.
  const double predicted = simulated_beyond * at / simulated_at;
  const double noise = 4 * std::sqrt(weight * (2 * predicted + weight));
  if (beyond > 2 * predicted + noise) return Reach::kFurther;
  return predicted > 0 && beyond > predicted / 2 - noise ? Reach::kAsSimulated : Reach::kUnknown;
}

std::string name_of(const BinGrid& grid, Edge edge) {
  const Vector edges = grid.axes[edge.axis].reported_edges();
  return fmt::format("the {} edge{}, {:g}", edge.side == 0 ? "lower" : "upper",
                     grid.dimensions() > 1 ? fmt::format(" of axis {}", edge.axis + 1) : "",
                     edges[edge.side == 0 ? 0 : edges.size() - 1]);
}

}  // namespace

std::vector<Items> unsimulated_inflow(const Detector& detector, const SimulatedSlices& simulated,
                                      const Measurement& data, bool is_allowed_for,
                                      Notices& notices) {
  std::vector<Items> inflows;
  if (!simulated.smearing || simulated.is_irregular || !detector.is_simulated()) return inflows;
  for (int axis = 0; axis < detector.grid.dimensions(); ++axis) {
    for (const Edge edge : {Edge{axis, 0}, Edge{axis, 1}}) {
      Items slices = lacking_slices(detector, simulated, edge);
      if (slices.empty()) continue;
      const Reach reach = reach_of_data(detector, *simulated.smearing, data, edge);
      const std::string stops = "the simulation stops at or near " + name_of(detector.grid, edge);
      if (reach == Reach::kUnknown)
        notices.push_back(note(
            stops +
            ", and the data are taken to stop there too; if they go on, simulate beyond the edge"));
      if (reach != Reach::kFurther) continue;
      notices.push_back(warning(fmt::format(
          "{}, and the data do not; the events from beyond it {}, so simulate beyond the edge",
          stops,
          is_allowed_for ? "are extrapolated, which widens the intervals there"
                         : "inflate the bins there")));
      inflows.push_back(std::move(slices));
    }
  }
  return inflows;
}

}  // namespace ordq
