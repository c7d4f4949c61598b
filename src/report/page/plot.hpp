#pragma once

#include <fmt/format.h>

#include "core/text.hpp"
#include "core/types.hpp"

namespace ordq {

/// A script for gnuplot, which draws it as SVG. gnuplot runs commands that it finds in text, so it
/// never sees any: a stand-in of the same width takes each text's place until the drawing is done.
class Plot {
 public:
  /// In pixels.
  Plot(int width, int height) : width_(width), height_(height) {}

  template <class... Arguments>
  void add(fmt::format_string<Arguments...> line, Arguments&&... arguments) {
    script_ += fmt::format(line, std::forward<Arguments>(arguments)...) + '\n';
  }

  /// These return what stands for their argument in a line.
  std::string text(std::string_view text);
  std::string data(const Matrix& rows);
  /// A mark at 0, 1 and so on for each name.
  std::string marks(const Names& names);

  /// The ids within the drawing start with `id`. Throws std::runtime_error if gnuplot fails.
  [[nodiscard]] std::string svg(const std::string& id) const;

 private:
  int width_;
  int height_;
  std::string script_;
  Names texts_;
  int data_blocks_ = 0;
};

/// Of Okabe and Ito's colours, which colour-blind readers can tell apart, in quotes.
std::string colour(int number);
/// A colour with a dash and a point, so that many lines differ, also in grey.
std::string line_style(int number);

}  // namespace ordq
