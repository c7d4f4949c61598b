#include "report/page/trend.hpp"

#include <algorithm>

#include "figure/panel.hpp"

namespace ordq {

figure::Figure trend_figure(const Names& classes, const std::vector<SampleEstimate>& samples,
                            const std::string& axis) {
  constexpr int kMostTicks = 24;
  const int count = count_of(samples);
  figure::Scale x = figure::category_scale(axis.empty() ? "sample" : axis, names_of(samples));
  std::erase_if(x.ticks, [&](const figure::Tick& tick) {
    return static_cast<int>(tick.value) % ((count + kMostTicks - 1) / kMostTicks) != 0;
  });
  const auto percent = [&](int label, Vector SampleEstimate::* field) {
    return column_of<figure::Points>(all_items(count), [&](int i) {
      const Vector& shares = (samples[i].*field).size() > 0 ? samples[i].*field : samples[i].shares;
      return figure::Point{1.0 * i, 100 * shares[label]};
    });
  };
  double highest = 0;
  for (const SampleEstimate& sample : samples)
    highest = std::max(highest, (sample.high.size() > 0 ? sample.high : sample.shares).maxCoeff());
  figure::Scale y = figure::linear_scale("share in percent, with 95% intervals", 0, 100 * highest);
  y.grid = true;

  figure::Figure drawing{.width = 900,
                         .height = std::max(440.0, figure::legend_height(count_of(classes)))};
  figure::Panel panel(drawing, add_legend(drawing, classes), x, y);
  for (int label = 0; label < count_of(classes); ++label) {
    const figure::Points low = percent(label, &SampleEstimate::low);
    const figure::Points high = percent(label, &SampleEstimate::high);
    if (count == 1) panel.line({low.front(), high.front()}, figure::pen_of_series(label));
    panel.band(low, high, figure::pen_of_series(label).colour, 0.18);
  }
  for (int label = 0; label < count_of(classes); ++label)
    panel.series(percent(label, &SampleEstimate::shares), label);
  return drawing;
}

}  // namespace ordq
