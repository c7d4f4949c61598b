#include "figure/figure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/file.hpp"

namespace ordq::figure {

// Long names tend to differ at one of their ends.
std::string abridged(std::string_view text) {
  constexpr std::size_t kMostCharacters = 48;
  std::vector<std::string_view> tails;
  for (std::string_view rest = text; !rest.empty(); pop_character(rest)) tails.push_back(rest);
  if (tails.size() <= kMostCharacters) return one_line(std::string(text));
  return one_line(fmt::format("{}…{}",
                              text.substr(0, text.size() - tails[kMostCharacters / 2].size()),
                              tails[tails.size() - kMostCharacters / 2]));
}

double width_of(std::string_view text, double size) {
  return 0.66 * size * display_width(abridged(text));
}

double widest(const Names& texts, double size) {
  double width = 0;
  for (const std::string& text : texts) width = std::max(width, width_of(text, size));
  return width;
}

void save(const Figure& figure, const std::string& path) {
  replace_file(path, casefold(path).ends_with(".pdf") ? to_pdf(figure) : to_svg(figure));
}

}  // namespace ordq::figure
