#include <fmt/format.h>

#include <algorithm>

#include "report/page/parts.hpp"

namespace ordq {
namespace {

std::string title_of_key(const std::string& key) {
  if (key == "size") return "sample size";
  return key == "label_noise" ? "label noise" : "training size";
}

/// The studies that differ in just one key, by its value.
struct Curve {
  std::string key;
  Names topics;
  std::map<double, const Leaderboard*> boards{};
};

std::vector<Curve> curves_of(const std::vector<Leaderboard>& boards) {
  std::vector<Curve> curves;
  for (const Leaderboard& board : boards) {
    const Sweep sweep = board.result->sweep();
    for (int along = 0; along < count_of(sweep.keys); ++along) {
      Names topics{sweep.dataset};
      for (int other = 0; other < count_of(sweep.keys); ++other) {
        if (other != along)
          topics.front() += fmt::format(" {}={}", sweep.keys[other], sweep.values[other]);
      }
      topics.insert(topics.end(), {board.protocol, "error by " + title_of_key(sweep.keys[along])});
      auto curve = std::ranges::find(curves, topics, &Curve::topics);
      if (curve == curves.end())
        curve = curves.insert(curve, {.key = sweep.keys[along], .topics = topics});
      curve->boards[sweep.values[along]] = &board;
    }
  }
  std::erase_if(curves, [](const Curve& curve) { return curve.boards.size() < 2; });
  return curves;
}

void show_curve(const Curve& curve, Page& page) {
  const Leaderboard& last = *curve.boards.rbegin()->second;
  const Names methods = leaders_of(last).labels();
  Reals values;
  std::vector<figure::Points> lines(methods.size());
  for (const auto& [value, board] : curve.boards) {
    values.push_back(value);
    for (const Entrant& entrant : board->entrants) {
      if (const std::optional<int> line = position_in(methods, entrant.label))
        lines[*line].push_back({value, entrant.mean});
    }
  }
  page.figure(
      curve.topics,
      fmt::format("{}, {}: the mean test {} against the {}. Each point has its own winners.",
                  curve.topics[0], curve.topics[1], last.measure.label, title_of_key(curve.key)),
      error_lines(figure::scale_through(title_of_key(curve.key), values), last.measure, methods,
                  lines));
}

}  // namespace

figure::Figure error_lines(const figure::Scale& x, const Measure& measure, const Names& methods,
                           const std::vector<figure::Points>& lines) {
  double low = measure.is_score ? 1 : 0;
  double high = 0;
  for (const figure::Points& line : lines) {
    for (const figure::Point point : line) {
      low = std::min(low, point.y);
      high = std::max(high, point.y);
    }
  }
  figure::Figure drawing{.width = 0.75 * kFigureWidth,
                         .height = std::max(320.0, figure::legend_height(count_of(methods)))};
  figure::Panel panel(drawing, add_legend(drawing, methods), x,
                      figure::linear_scale(fmt::format("mean {}", measure.label), low, high));
  for (int number = 0; const figure::Points& line : lines) panel.series(line, number++);
  return drawing;
}

void show_curves(const std::vector<Leaderboard>& boards, Page& page) {
  const std::vector<Curve> curves = curves_of(boards);
  if (!curves.empty()) page.section("Curves");
  for (const Curve& curve : curves) show_curve(curve, page);
}

}  // namespace ordq
