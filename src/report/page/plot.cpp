#include "report/page/plot.hpp"

#include <fmt/ranges.h>

#include <array>

#include "report/escape.hpp"
#include "report/page/gnuplot.hpp"

namespace ordq {
namespace {

// A stand-in is this, its number, and then x up to its width.
constexpr std::string_view kMark = "§";

constexpr const char* kLook = R"(set border 3 lc "#555555"
set tics nomirror out scale 0.6
set key outside right top Left reverse samplen 2.5
set style fill solid noborder
)";

/// Long names tend to differ at one of their ends.
std::string abridged(std::string_view text) {
  constexpr int kMostCharacters = 40;
  std::vector<std::string_view> tails;
  for (std::string_view rest = text; !rest.empty(); pop_character(rest)) tails.push_back(rest);
  if (count_of(tails) <= kMostCharacters) return std::string(text);
  return fmt::format("{}…{}", text.substr(0, text.size() - tails[kMostCharacters / 2].size()),
                     tails[tails.size() - kMostCharacters / 2]);
}

/// Leaves out the XML prolog, the titles that a browser would show as tips, and empty groups.
std::string without_clutter(std::string svg) {
  for (const auto& [start, end] :
       {std::pair<std::string_view, std::string_view>("<title>", "</title>"),
        {"<desc>", "</desc>"}}) {
    for (std::size_t at = 0; (at = svg.find(start, at)) != std::string::npos;)
      svg.erase(at, svg.find(end, at) + end.size() - at);
  }
  std::erase(svg, '\t');
  std::string kept;
  std::size_t opened = std::string::npos;  // Where the last line starts, if it only opens a group.
  for (std::string_view rest = std::string_view(svg).substr(svg.find("<svg")); !rest.empty();) {
    const std::string_view line = pop_line(rest);
    if (line == "</g>" && opened != std::string::npos) {
      kept.resize(std::exchange(opened, std::string::npos));
    } else if (!line.empty()) {
      opened = line.starts_with("<g ") && line.rfind('<') == 0 ? kept.size() : std::string::npos;
      kept.append(line).push_back('\n');
    }
  }
  return kept;
}

}  // namespace

std::string Plot::text(std::string_view text) {
  texts_.push_back(one_line(abridged(text)));
  return fmt::format("'{:x<{}}'", fmt::format("{}{}", kMark, texts_.size() - 1),
                     display_width(texts_.back()));
}

std::string Plot::data(const Matrix& rows) {
  std::string name = fmt::format("$data{}", data_blocks_++);
  add("{} << END", name);
  for (const auto row : rows.rowwise()) add("{:.6g}", fmt::join(span_of(row), " "));
  add("END");
  return name;
}

std::string Plot::marks(const Names& names) {
  Names entries;
  for (const std::string& name : names)
    entries.push_back(fmt::format("{} {}", text(name), entries.size()));
  return fmt::format("({})", fmt::join(entries, ", "));
}

std::string Plot::svg(const std::string& id) const {
  const std::string drawn = without_clutter(
      run_gnuplot(fmt::format("set encoding utf8\nset terminal svg size {},{} noenhanced font "
                              "'sans-serif,12' background 'white' name '{}'\n{}{}",
                              width_, height_, id, kLook, script_)));
  std::string svg;
  std::size_t done = 0;
  for (std::size_t mark = 0; (mark = drawn.find(kMark, done)) != std::string::npos;) {
    svg.append(drawn, done, mark - done);
    std::size_t digits = 0;
    svg += html_text(texts_.at(std::stoul(drawn.substr(mark + kMark.size(), 10), &digits)));
    done = drawn.find_first_not_of('x', mark + kMark.size() + digits);
  }
  return svg.append(drawn, done);
}

std::string colour(int number) {
  constexpr std::array kColours{"0072B2", "D55E00", "009E73", "CC79A7",
                                "E69F00", "56B4E9", "000000"};
  return fmt::format("'#{}'", kColours[number % kColours.size()]);
}

std::string line_style(int number) {
  constexpr std::array kPoints{7, 5, 9, 13, 11, 6, 4, 8};
  return fmt::format("lc {} lw 1.6 dt {} pt {} ps 0.6", colour(number), 1 + number / 7 % 5,
                     kPoints[number % kPoints.size()]);
}

}  // namespace ordq
