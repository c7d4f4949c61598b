#pragma once

#include "figure/figure.hpp"
#include "figure/scale.hpp"

namespace ordq::figure {

struct Box {
  double left;
  double top;
  double right;
  double bottom;
};

/// One of the boxes of this size that fill rows of `across`.
Box cell_of_grid(int number, int across, double width, double height);

/// The pen of one of many series: Okabe and Ito's colours, which colour-blind readers can tell
/// apart, and then dashes.
Pen pen_of_series(int number);
/// The pen of a reference line.
Pen dashed_pen();

/// Lists series 0, 1 and so on at the right. Returns the room that is left beside them.
Box add_legend(Figure& figure, const Names& names);
/// The height that this takes.
double legend_height(int series);

/// Two axes within a box of a figure, to which it keeps a reference. Its points are values.
class Panel {
 public:
  Panel(Figure& figure, Box box, Scale x, Scale y, const std::string& title = "",
        Colour title_colour = kBlack);

  void line(const Points& points, const Pen& pen = {});
  /// Between two lines that run in the same direction.
  void band(Points lower, const Points& upper, Colour colour, double opacity);
  void rectangle(Point corner, Point opposite, Colour colour, double opacity = 1);
  /// In the shape and the colour of that series.
  void marker(Point point, int series);
  void ring(Point point, Colour colour);
  /// A line with markers.
  void series(const Points& points, int number);
  void text(Point point, std::string text, double size);

 private:
  [[nodiscard]] Point pixel(Point point) const;
  [[nodiscard]] Points pixels(Points points) const;
  void draw_x_axis(const Box& box, bool slanted);
  void draw_y_axis(const Box& box);

  Figure& figure_;
  Scale x_;
  Scale y_;
  Box inner_;
};

}  // namespace ordq::figure
