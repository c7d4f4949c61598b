#include "figure/panel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace ordq::figure {
namespace {

constexpr double kTickSize = 11;
constexpr double kTickLength = 4;
constexpr double kTextHeight = 18;
constexpr double kSlant = 30;
constexpr std::array<std::array<double, 2>, 3> kDashes{{{6, 3}, {2, 2}, {10, 3}}};

Points polygon(Point centre, int corners, double radius, double turn) {
  Points points;
  for (int corner = 0; corner < corners; ++corner) {
    const double angle = 2 * std::numbers::pi * (corner + turn) / corners;
    points.push_back({centre.x + radius * std::sin(angle), centre.y - radius * std::cos(angle)});
  }
  return points;
}

Area marker_at(Point centre, int series) {
  constexpr std::array<std::pair<int, double>, 5> kShapes{
      {{10, 0}, {4, 0}, {3, 0}, {4, 0.5}, {3, 0.5}}};
  const auto [corners, turn] = kShapes[series % kShapes.size()];
  return {polygon(centre, corners, 2.4 + 6.0 / corners, turn), pen_of_series(series).colour};
}

}  // namespace

Box cell_of_grid(int number, int across, double width, double height) {
  const auto [row, column] = std::div(number, across);
  return {.left = column * width,
          .top = row * height,
          .right = (column + 1) * width,
          .bottom = (row + 1) * height};
}

Pen pen_of_series(int number) {
  constexpr std::array kColours{
      kBlue, kVermilion, Colour{0, 158, 115}, Colour{204, 121, 167}, kOrange, kSkyBlue, kBlack};
  Pen pen{.colour = kColours[number % kColours.size()], .width = 1.6};
  if (const std::size_t round = number / kColours.size(); round > 0)
    pen.dashes = kDashes[(round - 1) % kDashes.size()];
  return pen;
}

Pen dashed_pen() { return {.dashes = kDashes.front()}; }

double legend_height(int series) { return kTextHeight * (series + 1); }

Box add_legend(Figure& figure, const Names& names) {
  constexpr double kSample = 28;
  const double left = figure.width - widest(names) - kSample - 12;
  for (int series = 0; const std::string& name : names) {
    const double y = legend_height(series);
    figure.marks.emplace_back(Line{{{left, y}, {left + kSample, y}}, pen_of_series(series)});
    figure.marks.emplace_back(marker_at({left + kSample / 2, y}, series++));
    figure.marks.emplace_back(
        Label{.at = {left + kSample + 6, y}, .text = name, .anchor = Anchor::kStart});
  }
  return {.left = 0, .top = 0, .right = left, .bottom = figure.height};
}

Panel::Panel(Figure& figure, Box box, Scale x, Scale y, const std::string& title,
             Colour title_colour)
    : figure_(figure), x_(std::move(x)), y_(std::move(y)), inner_(box) {
  inner_.top += title.empty() ? 10 : 8 + kTextHeight;
  inner_.right -= 16;
  inner_.left += kTextHeight + 2 * kTickLength + 4 + widest(names_of(y_.ticks), kTickSize);
  const double name_width = widest(names_of(x_.ticks), kTickSize);
  const bool slanted =
      name_width * static_cast<double>(x_.ticks.size()) > inner_.right - inner_.left;
  if (slanted)
    inner_.left =
        std::max(inner_.left, box.left + 0.87 * width_of(x_.ticks.front().name, kTickSize));
  inner_.bottom -= 2 * kTextHeight + 2 * kTickLength + (slanted ? name_width / 2 : 0);
  if (!title.empty())
    figure_.marks.emplace_back(Label{.at = {(inner_.left + inner_.right) / 2, box.top + 13},
                                     .text = title,
                                     .colour = title_colour});
  draw_x_axis(box, slanted);
  draw_y_axis(box);
  line({{x_.low, y_.high}, {x_.low, y_.low}, {x_.high, y_.low}});
}

void Panel::draw_x_axis(const Box& box, bool slanted) {
  for (const auto& [value, name] : x_.ticks) {
    const auto [x, y] = pixel({value, y_.low});
    if (x_.grid) line({{value, y_.low}, {value, y_.high}}, {.colour = kGrey});
    figure_.marks.emplace_back(Line{{{x, y}, {x, y + kTickLength}}});
    figure_.marks.emplace_back(Label{.at = {x, y + kTickLength + 8},
                                     .text = name,
                                     .anchor = slanted ? Anchor::kEnd : Anchor::kMiddle,
                                     .size = kTickSize,
                                     .degrees = slanted ? kSlant : 0});
  }
  figure_.marks.emplace_back(
      Label{.at = {(inner_.left + inner_.right) / 2, box.bottom - 13}, .text = x_.title});
}

void Panel::draw_y_axis(const Box& box) {
  for (const auto& [value, name] : y_.ticks) {
    const auto [x, y] = pixel({x_.low, value});
    if (y_.grid) line({{x_.low, value}, {x_.high, value}}, {.colour = kGrey});
    figure_.marks.emplace_back(Line{{{x, y}, {x - kTickLength, y}}});
    figure_.marks.emplace_back(Label{
        .at = {x - 2 * kTickLength, y}, .text = name, .anchor = Anchor::kEnd, .size = kTickSize});
  }
  figure_.marks.emplace_back(Label{
      .at = {box.left + 10, (inner_.top + inner_.bottom) / 2}, .text = y_.title, .degrees = 90});
}

Point Panel::pixel(Point point) const {
  return {std::lerp(inner_.left, inner_.right, x_.share_at(point.x)),
          std::lerp(inner_.bottom, inner_.top, y_.share_at(point.y))};
}

Points Panel::pixels(Points points) const {
  for (Point& point : points) point = pixel(point);
  return points;
}

void Panel::line(const Points& points, const Pen& pen) {
  figure_.marks.emplace_back(Line{pixels(points), pen});
}

void Panel::band(Points lower, const Points& upper, Colour colour, double opacity) {
  lower.insert(lower.end(), upper.rbegin(), upper.rend());
  figure_.marks.emplace_back(Area{pixels(std::move(lower)), colour, opacity});
}

void Panel::rectangle(Point corner, Point opposite, Colour colour, double opacity) {
  band({corner, {opposite.x, corner.y}}, {{corner.x, opposite.y}, opposite}, colour, opacity);
}

void Panel::marker(Point point, int series) {
  figure_.marks.emplace_back(marker_at(pixel(point), series));
}

void Panel::ring(Point point, Colour colour) {
  Points points = polygon(pixel(point), 16, 7, 0);
  points.push_back(points.front());
  figure_.marks.emplace_back(Line{std::move(points), {.colour = colour, .width = 1.5}});
}

void Panel::series(const Points& points, int number) {
  constexpr std::size_t kMostMarkers = 60;
  line(points, pen_of_series(number));
  if (points.size() > kMostMarkers) return;
  for (const Point point : points) marker(point, number);
}

void Panel::text(Point point, std::string text, double size) {
  figure_.marks.emplace_back(Label{.at = pixel(point), .text = std::move(text), .size = size});
}

}  // namespace ordq::figure
