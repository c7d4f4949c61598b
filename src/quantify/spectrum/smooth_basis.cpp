#include "quantify/spectrum/smooth_basis.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ordq {
namespace {

constexpr double kLevelDeviation = 1000;
/// Cosines alone have the same slope at both ends. An integrated random walk adds a parabola with
/// this coefficient, pi^2 / sqrt 8.
constexpr double kParabola = std::numbers::pi * std::numbers::pi / (2 * std::numbers::sqrt2);

/// Slices x functions: a constant, the trend, a parabola, and then the cosines.
Matrix functions_along(const AxisLayout& axis, Index count, double decay) {
  const Eigen::ArrayXd shares = (middles_of(axis.edges).array() - axis.edges[0]) / axis.length();
  const double height = axis.curvature_factor() * std::pow(axis.length(), decay - 0.5);
  Matrix functions(axis.slices(), count);
  functions.col(0).setOnes();
  functions.col(1) = axis.trend;
  functions.col(2) = height * kParabola * ((shares - 0.5).square() - 1.0 / 12);
  for (Index column = 3; column < count; ++column) {
    const auto order = static_cast<double>(column - 2);
    functions.col(column) =
        height * std::pow(order, -decay) * (std::numbers::pi * order * shares).cos();
  }
  return functions;
}

/// Enough for `per_bin` functions in each bin.
Index functions_for(const AxisLayout& axis, double per_bin) {
  return std::clamp<Index>(std::lround(per_bin * axis.length() / axis.bin_width), 1,
                           axis.slices()) +
         2;
}

/// A product of one function along each axis.
struct Term {
  Items orders;
  int group;
  double factor = 1;
};

std::vector<Term> interactions(const Items& counts) {
  std::vector<Term> terms{{.orders = {}, .group = count_of(counts)}};
  for (const int count : counts) {
    for (const Term& start : std::exchange(terms, {})) {
      for (int order = 0; order < count; ++order) terms.emplace_back(start).orders.push_back(order);
    }
  }
  std::erase_if(terms, [&](const Term& term) {
    return count_of(counts) - std::ranges::count(term.orders, 0) < 2;
  });
  return terms;
}

}  // namespace

SmoothBasis::SmoothBasis(const Folding& folding, const SliceLayout& layout, Index terms,
                         double decay) {
  const int dimensions = layout.dimensions();
  const auto limited = [&](Index count) {
    is_complete = is_complete && count <= terms;
    return static_cast<int>(std::min(count, terms));
  };
  std::vector<Term> all{{.orders = Items(dimensions), .group = -1, .factor = kLevelDeviation}};
  std::vector<Matrix> functions;
  Items interacting;
  for (int axis = 0; axis < dimensions; ++axis) {
    const Index fine = functions_for(layout.axes[axis], 1.5);
    const Index count = dimensions == 1 ? limited(fine) : fine;
    functions.push_back(functions_along(layout.axes[axis], count, decay));
    for (int order = 1; order < count; ++order) {
      all.push_back(order == 1 ? Term{Items(dimensions), -1, kTrendDeviation}
                               : Term{Items(dimensions), axis});
      all.back().orders[axis] = order;
    }
    if (dimensions > 1) interacting.push_back(limited(functions_for(layout.axes[axis], 1)));
  }
  std::ranges::copy(interactions(interacting), std::back_inserter(all));
  group_count = dimensions == 1 ? 1 : dimensions + 1;

  columns = Matrix::Zero(layout.slices(), count_of(all) + count_of(folding.loose_bins));
  for (Index slice = 0; slice < layout.slices(); ++slice) {
    for (Index column = 0; const Term& term : all) {
      double value = term.factor;
      for (int axis = 0; axis < dimensions; ++axis)
        value *= functions[axis](layout.axes[axis].places[slice], term.orders[axis]);
      columns(slice, column++) = value;
    }
  }
  for (const Term& term : all) groups.push_back(term.group);
  const Index per_bin = folding.grid.slices_per_bin();
  for (const Items& bins : folding.loose_bins) {
    for (const int bin : bins)
      columns.col(count_of(groups)).segment(bin * per_bin, per_bin).setOnes();
    groups.push_back(-1);
  }
}

}  // namespace ordq
