#include "report/page/spectrum_figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "figure/panel.hpp"
#include "quantify/spectrum/margins.hpp"
#include "unfold/edges.hpp"

namespace ordq {
namespace {

constexpr double kPanelWidth = 480;
constexpr double kPanelHeight = 340;

/// Bins without edges lie at their numbers, from 0.
struct BinAxis {
  Vector edges;
  figure::Scale scale;

  BinAxis(const Vector& known, Index bins, const std::string& side)
      : edges(known.size() > 0
                  ? known
                  : Vector(Vector::LinSpaced(bins + 1, -0.5, static_cast<double>(bins) - 0.5))) {
    const std::string title = side + (known.size() > 0 ? " value" : " bin, counted from 0");
    const double last = edges[bins];
    scale = is_geometric(edges) && last >= 10 * edges[0]
                ? figure::logarithmic_scale(title, edges[0], last)
                : figure::linear_scale(title, edges[0], last);
    scale.low = edges[0];
    scale.high = last;
    std::erase_if(scale.ticks, [&](const figure::Tick& tick) {
      return tick.value < scale.low || tick.value > last ||
             (known.size() == 0 && tick.value != std::rint(tick.value));
    });
  }

  [[nodiscard]] double middle(Index bin) const {
    return scale.logarithmic ? std::sqrt(edges[bin] * edges[bin + 1])
                             : (edges[bin] + edges[bin + 1]) / 2;
  }
  [[nodiscard]] figure::Points steps(const Vector& heights) const {
    figure::Points points;
    for (Index bin = 0; bin < heights.size(); ++bin)
      points.insert(points.end(), {{edges[bin], heights[bin]}, {edges[bin + 1], heights[bin]}});
    return points;
  }
};

/// A histogram's outline, which breaks off where it lies below the scale.
void draw_steps(figure::Panel& panel, const figure::Points& steps, const figure::Scale& scale) {
  const auto is_shown = [&](figure::Point point) { return point.y >= scale.low; };
  for (auto start = steps.begin();
       (start = std::find_if(start, steps.end(), is_shown)) != steps.end();) {
    const auto end = std::find_if_not(start, steps.end(), is_shown);
    panel.line({std::exchange(start, end), end}, figure::pen_of_series(0));
  }
}

/// It is logarithmic if the values that matter span a factor of 50.
figure::Scale height_scale(const std::string& title, const Eigen::ArrayXd& values, double highest) {
  const double lowest = (values > 0).select(values, highest).minCoeff();
  figure::Scale scale = highest > 50 * lowest ? figure::logarithmic_scale(title, lowest, highest)
                                              : figure::linear_scale(title, 0, highest);
  scale.grid = true;
  return scale;
}

figure::Box quarter(int number) {
  return figure::cell_of_grid(number, 2, kPanelWidth, kPanelHeight);
}

void draw_spectrum(figure::Figure& drawing, const BinAxis& axis, const Spectrum& spectrum,
                   bool has_edges) {
  const Distribution densities = spectrum.in(SpectrumUnit::kDensities, axis.edges);
  const Vector& estimate = densities.estimate;
  const auto [low, high] = densities.interval(kUsualLevel);
  // Bins of less than an event in ten, and those that nothing measures, do not stretch the axis.
  const Eigen::ArrayXd counts = spectrum.counts.estimate;
  const auto matters = counts >= std::min(0.1, counts.maxCoeff());
  const figure::Scale heights =
      height_scale(has_edges ? "events per unit" : "events", matters.select(estimate, 0),
                   std::max(matters.select(high, 0).maxCoeff(), kLeastExpected));
  figure::Panel panel(drawing, quarter(0), axis.scale, heights, "Spectrum, with 95% intervals");
  panel.band(axis.steps(low), axis.steps(high), figure::kBlue, 0.25);
  draw_steps(panel, axis.steps(estimate), heights);
}

void draw_correlations(figure::Figure& drawing, const BinAxis& axis, const Spectrum& spectrum) {
  constexpr Index kMostSquares = 100;
  const Matrix correlations = correlations_of(spectrum.counts.joint.covariance);
  const Index bins = correlations.rows();
  const Index stride = (bins + kMostSquares - 1) / kMostSquares;
  figure::Panel panel(drawing, quarter(1), axis.scale, axis.scale,
                      "Correlations: orange is +1, blue is -1");
  for (Index row = 0; row < bins; row += stride) {
    for (Index column = 0; column < bins; column += stride) {
      const double value = correlations(row, column);
      if (std::abs(value) < 0.02) continue;
      panel.rectangle(
          {axis.edges[column], axis.edges[row]},
          {axis.edges[std::min(column + stride, bins)], axis.edges[std::min(row + stride, bins)]},
          value > 0 ? figure::kVermilion : figure::kBlue, std::min(std::abs(value), 1.0));
    }
  }
}

void draw_refolding(figure::Figure& drawing, const BinAxis& axis, const Refolding& refolding) {
  const auto& [observed, expected, residuals] = refolding;
  const figure::Scale heights =
      height_scale("events per cell", observed / 2, observed.cwiseMax(expected).maxCoeff());
  figure::Panel counts(drawing, quarter(2), axis.scale, heights,
                       "Observed (points) and refolded (line)");
  draw_steps(counts, axis.steps(expected), heights);
  for (Index cell = 0; cell < observed.size(); ++cell) {
    const auto [x, y] = figure::Point{axis.middle(cell), observed[cell]};
    if (y == 0) continue;
    counts.line({{x, y - std::sqrt(y)}, {x, y + std::sqrt(y)}}, {.colour = figure::kVermilion});
    counts.marker({x, y}, 1);
  }
  const double reach = std::max(3.0, residuals.cwiseAbs().maxCoeff());
  figure::Panel pulls(drawing, quarter(3), axis.scale,
                      figure::linear_scale("standard deviations", -reach, reach),
                      fmt::format("Residuals: chi-square {:.3g} on {}", refolding.chi_square(),
                                  counted(refolding.cells(), "cell")));
  pulls.rectangle({axis.scale.low, -2}, {axis.scale.high, 2}, figure::kGrey, 0.5);
  pulls.band(axis.steps(Vector::Zero(residuals.size())), axis.steps(residuals), figure::kVermilion,
             0.8);
}

}  // namespace

figure::Figure spectrum_figure(const UnfoldingInputs& inputs, const Spectrum& spectrum) {
  figure::Figure drawing{.width = 2 * kPanelWidth, .height = 2 * kPanelHeight};
  const BinAxis truth(inputs.edges, count_of(inputs.bins), "true");
  draw_spectrum(drawing, truth, spectrum, inputs.edges.size() > 0);
  draw_correlations(drawing, truth, spectrum);
  draw_refolding(drawing,
                 BinAxis(inputs.cell_edges, spectrum.refolding.observed.size(), "measured"),
                 spectrum.refolding);
  return drawing;
}

}  // namespace ordq
