#include "quantify/spectrum/spectral_features.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numeric/normal_cdf.hpp"
#include "quantify/spectrum/smooth_basis.hpp"

namespace ordq {
namespace {

using Kind = SpectralFeature::Kind;
using Placement = SpectralFeature::Placement;

constexpr double kRootOfTwoPi = std::numbers::sqrt2 / std::numbers::inv_sqrtpi;
/// A parameter of 1 moves a feature by this many of the dictionary's steps, in place or in width.
constexpr double kReach = 1.5;
constexpr double kWidest = 0.15;  // Anything wider is smooth.

double integral_of_cdf(double z) {
  if (std::abs(z) > 9) return std::max(z, 0.0);
  return z * normal_cdf(z) + std::exp(-z * z / 2) / kRootOfTwoPi;
}

/// By slice of the axis. Lines and edges are averaged over each slice, so they may be narrower.
Vector profile_along(const AxisLayout& axis, Kind kind, double centre, double width) {
  if (kind == Kind::kBend)
    return width * ((middles_of(axis.edges).array() - centre) / width).unaryExpr(&integral_of_cdf);
  const Eigen::ArrayXd z = (axis.edges.array() - centre) / width;
  const Eigen::ArrayXd integral = kind == Kind::kLine
                                      ? (kRootOfTwoPi * z.unaryExpr(&normal_cdf)).eval()
                                      : z.unaryExpr(&integral_of_cdf);
  const Index count = axis.slices();
  return ((integral.tail(count) - integral.head(count)) / (z.tail(count) - z.head(count)))
      .max(0)
      .min(1);
}

Vector profile_of(const SpectralFeature& feature, const SliceLayout& layout, const Vector& values) {
  if (feature.kind == Kind::kPattern) return feature.pattern;
  Vector profile = Vector::Ones(layout.slices());
  for (Index next = 1; const auto& [axis, centre, width, step] : feature.placements) {
    const Vector along =
        profile_along(layout.axes[axis], feature.kind, centre + kReach * step * values[next],
                      width * std::exp2(kReach * std::clamp(values[next + 1], -6.0, 6.0)));
    profile.array() *= along(layout.axes[axis].places).array();
    next += 2;
  }
  return profile;
}

/// Widths double from `narrowest` bins on. Each has centres that are a width apart.
std::vector<std::vector<Placement>> placements_by_width(const SliceLayout& layout, int number,
                                                        double narrowest) {
  constexpr double kFinest = 0.003;  // It limits the dictionary where bins are very many.
  const AxisLayout& axis = layout.axes[number];
  const double least = std::max(narrowest * axis.bin_width, kFinest * axis.length());
  const double margin = std::max(kWidest, axis.bin_width);
  const double low = std::max(axis.edges[0], -margin);
  const double span = std::min(axis.edges[axis.slices()], 1 + margin) - low;
  std::vector<std::vector<Placement>> all;
  for (int doublings = 0; doublings == 0 || std::ldexp(least, doublings) <= kWidest; ++doublings) {
    const double width = std::ldexp(least, doublings);
    const double count = std::ceil(span / std::max(width, 1.5 * least));
    std::vector<Placement>& own = all.emplace_back();
    for (int i = 0; i < count; ++i)
      own.push_back({number, low + (i + 0.5) * span / count, width, span / count});
  }
  return all;
}

/// Adds features with a placement on each of these axes. Together they have the odds `rate`.
void add_placed(const SpectralFeature& blank, double rate, const Items& axes,
                const SliceLayout& layout, std::vector<SpectralFeature>& features) {
  std::vector<std::vector<std::vector<Placement>>> choices;
  std::size_t widths = SIZE_MAX;
  for (const int axis : axes) {
    choices.push_back(placements_by_width(layout, axis, axes.size() == 1 ? 0.2 : 1));
    widths = std::min(widths, choices.back().size());
  }
  for (std::size_t width = 0; width < widths; ++width) {
    std::vector<SpectralFeature> own{blank};
    own.front().log_odds = std::log(rate / static_cast<double>(widths));
    for (const auto& along : choices) {
      for (const SpectralFeature& start : std::exchange(own, {})) {
        for (const Placement& placement : along[width]) {
          own.emplace_back(start).placements.push_back(placement);
          own.back().log_odds += std::log(placement.step);
        }
      }
    }
    features.insert(features.end(), own.begin(), own.end());
  }
}

/// Each has even odds. They make power laws, exponential cutoffs, normal peaks and the
/// simulation's own shape as cheap as a plane.
std::vector<SpectralFeature> patterns_of(const Folding& folding, const SliceLayout& layout,
                                         const SmoothConstants& constants) {
  std::vector<SpectralFeature> patterns;
  const auto add = [&](Vector pattern, double height_sd) {
    patterns.push_back(
        {.kind = Kind::kPattern, .pattern = std::move(pattern), .height_sd = height_sd});
  };
  for (int number = 0; const AxisLayout& axis : layout.axes) {
    if (axis.other_trend.size() > 0)
      add(axis.other_trend(axis.places), constants.bend_sd * axis.curvature_factor());
    for (const AxisLayout& other : std::span(layout.axes).first(++number))
      add(axis.trend(axis.places).cwiseProduct(other.trend(other.places)),
          kTrendDeviation * (&other == &axis ? axis.curvature_factor() : 1));
  }
  if (folding.simulated.size() > 0) {
    const Eigen::ArrayXd logs = folding.simulated.array().log() - layout.log_volumes.array();
    add(logs - logs.mean(), constants.simulation_power_sd);
    patterns.back().height_mean = 1;
  }
  return patterns;
}

}  // namespace

double SpectralFeature::log_odds_of_neighbourhood() const {
  return log_odds + 2 * count_of(placements) * std::log(kRootOfTwoPi * kReach);
}

Vector SpectralFeature::log_factors(const SliceLayout& layout, const Vector& values) const {
  const double height = height_mean + height_sd * values[0];
  const Eigen::ArrayXd profile = profile_of(*this, layout, values);
  if (kind == Kind::kBend || kind == Kind::kPattern) return height * profile;
  // Beyond that height, the rounding error of the profile would show.
  const double factor = std::exp(std::clamp(height, -20.0, 20.0));
  return (1 - profile + factor * profile).log();
}

Matrix SpectralFeature::derivatives(const SliceLayout& layout, const Vector& values) const {
  constexpr double kStep = 1e-4;
  const Vector here = log_factors(layout, values);
  Matrix slopes(layout.slices(), parameters());
  for (Index i = 0; i < parameters(); ++i)
    slopes.col(i) =
        (log_factors(layout, values + kStep * Vector::Unit(parameters(), i)) - here) / kStep;
  return slopes;
}

FeatureDictionary::FeatureDictionary(const Folding& folding, const SliceLayout& layout,
                                     const SmoothConstants& constants)
    : features(patterns_of(folding, layout, constants)) {
  const SpectralFeature line{.kind = Kind::kLine, .height_sd = constants.line_sd};
  const double line_rate = constants.line_rate / layout.dimensions();
  const double break_rate = constants.break_rate / layout.dimensions() / 2;
  for (int axis = 0; axis < layout.dimensions(); ++axis) {
    add_placed(line, line_rate, {axis}, layout, features);
    add_placed({.kind = Kind::kEdge, .height_sd = constants.edge_sd}, break_rate, {axis}, layout,
               features);
    add_placed({.kind = Kind::kBend,
                .height_sd = constants.bend_sd * layout.axes[axis].curvature_factor()},
               break_rate, {axis}, layout, features);
  }
  if (layout.dimensions() > 1)
    add_placed(line, line_rate, all_items(layout.dimensions()), layout, features);
  columns.resize(layout.slices(), count_of(features));
  means.resize(count_of(features));
  log_odds.resize(count_of(features));
  for (Index i = 0; const SpectralFeature& feature : features) {
    columns.col(i) =
        feature.height_sd * profile_of(feature, layout, Vector::Zero(feature.parameters()));
    means[i] = feature.height_mean / feature.height_sd;
    log_odds[i++] = feature.log_odds;
  }
}

}  // namespace ordq
