#include "report/page/spectrum_figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "figure/panel.hpp"
#include "quantify/spectrum/margins.hpp"
#include "report/amounts.hpp"

namespace ordq {
namespace {

constexpr double kPanelWidth = 480;
constexpr double kPanelHeight = 340;
constexpr int kFirstTheorySeries = 2;  ///< After those of the estimate and of the observed counts.

/// The bins of one axis lie between their edges. Those without edges, and those of several axes,
/// lie at their numbers, from 0.
struct BinAxis {
  std::vector<Vector> known;  ///< The edges of each axis, or none.
  Vector edges;
  figure::Scale scale;

  BinAxis(std::vector<Vector> given, Index bins, const std::string& noun, const std::string& title)
      : known(std::move(given)),
        edges(known.size() == 1
                  ? known.front()
                  : Vector(Vector::LinSpaced(bins + 1, -0.5, static_cast<double>(bins) - 0.5))) {
    const std::string numbered =
        noun + (known.empty() ? ", counted from 0" : "; the last axis varies fastest");
    const double last = edges[bins];
    scale = is_geometric(edges) && last >= 10 * edges[0]
                ? figure::logarithmic_scale(title, edges[0], last)
                : figure::linear_scale(known.size() == 1 ? title : numbered, edges[0], last);
    scale.low = edges[0];
    scale.high = last;
    std::erase_if(scale.ticks, [&](const figure::Tick& tick) {
      return tick.value < scale.low || tick.value > last ||
             (known.size() != 1 && tick.value != std::rint(tick.value));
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
  /// The number of bins after which the last axis starts anew.
  [[nodiscard]] Index period() const { return (known.empty() ? edges : known.back()).size() - 1; }
};

/// A histogram's outline, which breaks off between runs of the last axis, and below the scale.
void draw_steps(figure::Panel& panel, const BinAxis& axis, const Vector& heights,
                const figure::Scale& scale, int series = 0) {
  const auto is_shown = [&](figure::Point point) { return point.y >= scale.low; };
  const figure::Points steps = axis.steps(heights);
  for (auto run = steps.begin(); run != steps.end();) {
    auto start = std::exchange(run, run + 2 * axis.period());
    while ((start = std::find_if(start, run, is_shown)) != run) {
      const auto end = std::find_if_not(start, run, is_shown);
      panel.line({std::exchange(start, end), end}, figure::pen_of_series(series));
    }
  }
}

/// Shades every other run of the last axis.
void draw_runs(figure::Panel& panel, const BinAxis& axis, const figure::Scale& scale) {
  for (Index start = axis.period(); start + 1 < axis.edges.size(); start += 2 * axis.period())
    panel.rectangle({axis.edges[start], scale.low}, {axis.edges[start + axis.period()], scale.high},
                    figure::kGrey, 0.35);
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

void draw_spectrum(figure::Figure& drawing, const BinAxis& axis, const SpectrumTable& table) {
  const Spectrum& spectrum = table.spectra.front();
  const Vector volumes = table.grid().volumes();
  const Distribution densities = spectrum.in(SpectrumUnit::kDensities, volumes);
  const Vector& estimate = densities.estimate;
  const auto [low, high] = densities.interval(table.level);
  Vector tops = high;
  for (const TheoryTest& test : spectrum.theories)
    tops = tops.cwiseMax(test.counts.cwiseQuotient(volumes));
  // Bins of less than an event in ten, and those that nothing measures, do not stretch the axis.
  const Eigen::ArrayXd counts = spectrum.counts.estimate;
  const auto matters = counts >= std::min(0.1, counts.maxCoeff());
  const figure::Scale heights = height_scale(
      table.grid().has_edges ? "events per unit" : "events", matters.select(estimate, 0),
      std::max(matters.select(tops, 0).maxCoeff(), kLeastExpected));
  const std::string level = level_text(table.level);
  figure::Panel panel(drawing, quarter(0), axis.scale, heights,
                      spectrum.omits_bias ? level + " statistical errors, without smoothing bias"
                                          : "Spectrum, with " + level + " intervals");
  draw_runs(panel, axis, heights);
  panel.band(axis.steps(low), axis.steps(high), figure::kBlue, 0.25);
  draw_steps(panel, axis, estimate, heights);
  for (int series = kFirstTheorySeries; const TheoryTest& test : spectrum.theories)
    draw_steps(panel, axis, test.counts.cwiseQuotient(volumes), heights, series++);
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

void draw_refolding(figure::Figure& drawing, const BinAxis& axis, const Spectrum& spectrum,
                    const Vector& variances) {
  const Refolding& refolding = spectrum.refolding;
  const auto& [observed, expected, residuals, cells] = refolding;
  double highest = (observed + variances.cwiseSqrt()).cwiseMax(expected).maxCoeff();
  for (const TheoryTest& test : spectrum.theories)
    highest = std::max(highest, test.folded.maxCoeff());
  const figure::Scale heights = height_scale("events per cell", observed / 2, highest);
  figure::Panel counts(drawing, quarter(2), axis.scale, heights,
                       "Observed (points) and refolded (line)");
  draw_runs(counts, axis, heights);
  draw_steps(counts, axis, expected, heights);
  for (int series = kFirstTheorySeries; const TheoryTest& test : spectrum.theories)
    draw_steps(counts, axis, test.folded, heights, series++);
  for (Index cell = 0; cell < observed.size(); ++cell) {
    const auto [x, y] = figure::Point{axis.middle(cell), observed[cell]};
    if (y <= 0) continue;
    const double error = std::sqrt(variances[cell]);
    counts.line({{x, std::max(y - error, heights.low)}, {x, y + error}},
                {.colour = figure::kVermilion});
    counts.marker({x, y}, 1);
  }
  const double reach = std::max(3.0, residuals.cwiseAbs().maxCoeff());
  figure::Panel pulls(drawing, quarter(3), axis.scale,
                      figure::linear_scale("standard deviations", -reach, reach),
                      fmt::format("Residuals: chi-square {:.3g} on {}", refolding.chi_square(),
                                  counted(refolding.cells, "cell")));
  pulls.rectangle({axis.scale.low, -2}, {axis.scale.high, 2}, figure::kGrey, 0.5);
  pulls.band(axis.steps(Vector::Zero(residuals.size())), axis.steps(residuals), figure::kVermilion,
             0.8);
}

}  // namespace

figure::Figure spectrum_figure(const SpectrumTable& table) {
  const Spectrum& spectrum = table.spectra.front();
  const UnfoldingInputs& inputs = table.inputs;
  figure::Figure drawing{.width = 2 * kPanelWidth, .height = 2 * kPanelHeight};
  auto edges = column_of<std::vector<Vector>>(table.grid().axes, &TrueAxis::reported_edges);
  if (!table.grid().has_edges) edges.clear();
  const BinAxis truth(edges, count_of(inputs.bins), "true bin",
                      inputs.axes.front().empty() ? "true value" : inputs.axes.front());
  draw_spectrum(drawing, truth, table);
  draw_correlations(drawing, truth, spectrum);
  draw_refolding(drawing,
                 {inputs.detector.cell_edges, inputs.detector.cells(), "cell", "measured value"},
                 spectrum, inputs.samples.front().measurement.counts.squares);
  if (spectrum.theories.empty()) return drawing;
  Names names{"unfolded"};
  std::vector<int> series{0};
  for (int number = kFirstTheorySeries; const TheoryTest& test : spectrum.theories) {
    names.push_back(fmt::format("{} (p = {:.2g})", one_line(test.name), test.p_value));
    series.push_back(number++);
  }
  figure::add_legend(drawing, names, series);
  return drawing;
}

}  // namespace ordq
