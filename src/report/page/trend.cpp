#include "report/page/trend.hpp"

#include <fmt/ranges.h>

#include "report/page/plot.hpp"

namespace ordq {

std::string trend_svg(const Names& classes, const std::vector<SampleEstimate>& samples,
                      const std::string& axis) {
  constexpr int kMostMarks = 24;
  const int count = count_of(samples);
  Plot plot(900, std::max(440, 120 + 19 * count_of(classes)));
  Names bands;
  Names lines;
  for (int j = 0; j < count_of(classes); ++j) {
    Matrix points(count, 4);
    for (int i = 0; i < count; ++i) {
      const SampleEstimate& sample = samples[i];
      const bool bounded = sample.low.size() > 0;
      points.row(i) << i, sample.shares[j], (bounded ? sample.low : sample.shares)[j],
          (bounded ? sample.high : sample.shares)[j];
    }
    points.rightCols(3) *= 100;
    const std::string data = plot.data(points);
    bands.push_back(fmt::format("{} using {} lc {} notitle", data,
                                count > 1 ? "1:3:4 with filledcurves fs transparent solid 0.18"
                                          : "1:2:3:4 with yerrorbars pt 0",
                                colour(j)));
    lines.push_back(fmt::format("{} using 1:2 with linespoints {} title {}", data, line_style(j),
                                plot.text(classes[j])));
  }
  Names marks;
  for (int i = 0; i < count; i += (count + kMostMarks - 1) / kMostMarks)
    marks.push_back(fmt::format("{} {}", plot.text(samples[i].name), i));
  plot.add("set xtics rotate by 30 right ({}); set xlabel {}", fmt::join(marks, ", "),
           plot.text(axis));
  plot.add("set ylabel 'share in percent, with 95% intervals'; set grid ytics");
  plot.add("plot [-0.2:{}][0:*] {}, {}", count - 0.8, fmt::join(bands, ", "),
           fmt::join(lines, ", "));
  return plot.svg("trend");
}

}  // namespace ordq
