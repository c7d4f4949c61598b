#include "quantify/spectrum/grid.hpp"

#include <algorithm>
#include <cmath>

namespace ordq {
namespace {

/// The flow bins continue the step or the ratio of the outermost bin. A single one, as a histogram
/// has it, stands for two such steps.
Vector with_flow_bins(const Vector& edges, Index count, bool by_ratios) {
  const double steps = count == 1 ? 2 : 1;
  const auto beyond = [&](double edge, double inner, Index bins) {
    const double reach = steps * static_cast<double>(bins);
    return by_ratios ? edge * std::pow(edge / inner, reach) : edge + reach * (edge - inner);
  };
  const Index last = edges.size() - 1;
  Vector all(edges.size() + 2 * count);
  all.segment(count, edges.size()) = edges;
  for (Index i = 1; i <= count; ++i) {
    all[count - i] = beyond(edges[0], edges[1], i);
    all[count + last + i] = beyond(edges[last], edges[last - 1], i);
  }
  return all;
}

/// K slices leave 1 / K^2 of the effect of a slope within the bin. Many bins are narrow, and need
/// few.
Index slices_for(Index bins, Index dimensions) {
  if (dimensions == 1) return std::clamp<Index>(120 / bins, bins > 200 ? 1 : 2, 10);
  return dimensions == 2 ? std::clamp<Index>(64 / bins, 2, 4) : 2;
}

/// The share u of a bin is cut evenly in ln(1 + a u) - ln(1 + b (1 - u)). With the bin r times as
/// wide as its neighbour, (r - 1) (2 + ln r) for a or b makes their slices meet at about one width.
Vector cuts_of(const TrueAxis& axis) {
  const Vector widths =
      steps_of(axis.edges.unaryExpr([&](double edge) { return axis.coordinate(edge); }));
  const Index per_bin = axis.slices_per_bin;
  Vector cuts(axis.slices() + 1);
  for (Index bin = 0; bin < axis.bins(); ++bin) {
    const auto grading = [&](Index neighbour) {
      const double ratio = widths[bin] / widths[std::clamp<Index>(neighbour, 0, axis.bins() - 1)];
      return std::max((ratio - 1) * (2 + std::log(std::max(ratio, 1.0))), 1e-6);
    };
    const double a = grading(bin - 1);
    const double b = grading(bin + 1);
    const Eigen::ArrayXd odds =
        Eigen::ArrayXd::LinSpaced(per_bin + 1, -std::log1p(b), std::log1p(a)).exp();
    const Eigen::ArrayXd own =
        axis.coordinate(axis.edges[bin]) + widths[bin] * (odds * (1 + b) - 1) / (a + odds * b);
    cuts.segment(bin * per_bin, per_bin + 1) = axis.is_logarithmic ? own.exp().eval() : own;
  }
  cuts(Eigen::seq(0, axis.slices(), per_bin)) = axis.edges;
  return cuts;
}

}  // namespace

bool is_geometric(const Vector& edges) {
  const auto unevenness = [](const Vector& points) {
    const Vector widths = steps_of(points);
    return widths.maxCoeff() / widths.minCoeff();
  };
  return edges[0] > 0 && unevenness(edges.array().log()) < unevenness(edges);
}

Index bin_at(const Vector& edges, double value) {
  // A binary search without branches, which events in random order would mispredict.
  Index first = 0;
  for (Index count = edges.size(); count > 1; count -= count / 2)
    first += value < edges[first + count / 2] ? 0 : count / 2;
  return value < edges[0] ? -1 : first;
}

double TrueAxis::coordinate(double value) const { return is_logarithmic ? std::log(value) : value; }

Vector TrueAxis::slice_edges() const { return is_logarithmic ? cuts.array().log() : cuts; }

Index TrueAxis::slice_at(double value) const {
  return std::clamp<Index>(bin_at(cuts, value), 0, slices() - 1);
}

BinGrid BinGrid::between(const std::vector<Vector>& edges, Index flow_bins) {
  BinGrid grid{.has_edges = true};
  for (const Vector& own : edges) {
    const bool by_ratios = is_geometric(own);
    grid.axes.push_back({.edges = with_flow_bins(own, flow_bins, by_ratios),
                         .flow_bins = flow_bins,
                         .slices_per_bin = slices_for(own.size() - 1, std::ssize(edges)),
                         .is_logarithmic = by_ratios});
    grid.axes.back().cuts = cuts_of(grid.axes.back());
  }
  return grid;
}

BinGrid BinGrid::numbered(Index reported_bins, Index flow_bins) {
  const Index bins = reported_bins + 2 * flow_bins;
  const auto first = static_cast<double>(-flow_bins);
  const Vector edges = Vector::LinSpaced(bins + 1, first, first + static_cast<double>(bins));
  return {.axes = {{.edges = edges, .flow_bins = flow_bins, .cuts = edges}}};
}

Index BinGrid::bins() const {
  Index count = 1;
  for (const TrueAxis& axis : axes) count *= axis.bins();
  return count;
}

Index BinGrid::slices_per_bin() const {
  Index count = 1;
  for (const TrueAxis& axis : axes) count *= axis.slices_per_bin;
  return count;
}

bool BinGrid::is_reported(Index bin) const {
  for (int axis = 0; axis < dimensions(); ++axis) {
    const Index place = bin_along(axis, bin) - axes[axis].flow_bins;
    if (place < 0 || place >= axes[axis].reported_bins()) return false;
  }
  return true;
}

Items BinGrid::reported() const {
  Items inside = all_items(bins());
  std::erase_if(inside, [&](int bin) { return !is_reported(bin); });
  return inside;
}

Vector BinGrid::volumes() const {
  const Items inside = reported();
  Vector volumes = Vector::Ones(count_of(inside));
  for (int axis = 0; axis < dimensions(); ++axis) {
    for (Index i = 0; i < volumes.size(); ++i) {
      const Index place = bin_along(axis, inside[i]);
      volumes[i] *= axes[axis].edges[place + 1] - axes[axis].edges[place];
    }
  }
  return volumes;
}

Vector BinGrid::slice_volumes() const {
  Vector volumes = Vector::Ones(slices());
  for (int axis = 0; axis < dimensions(); ++axis) {
    const Vector widths = steps_of(axes[axis].slice_edges());
    for (Index slice = 0; slice < volumes.size(); ++slice)
      volumes[slice] *= widths[slice_along(axis, slice)];
  }
  return volumes;
}

Index BinGrid::bin_along(int axis, Index bin) const {
  for (int later = dimensions() - 1; later > axis; --later) bin /= axes[later].bins();
  return bin % axes[axis].bins();
}

Index BinGrid::slice_along(int axis, Index slice) const {
  Index within = slice % slices_per_bin();
  for (int later = dimensions() - 1; later > axis; --later) within /= axes[later].slices_per_bin;
  const Index count = axes[axis].slices_per_bin;
  return bin_along(axis, slice / slices_per_bin()) * count + within % count;
}

Index BinGrid::slice_at(std::span<const double> values) const {
  Index bin = 0;
  Index within = 0;
  for (std::size_t i = 0; const TrueAxis& axis : axes) {
    const Index slice = axis.slice_at(values[i++]);
    bin = bin * axis.bins() + slice / axis.slices_per_bin;
    within = within * axis.slices_per_bin + slice % axis.slices_per_bin;
  }
  return bin * slices_per_bin() + within;
}

}  // namespace ordq
