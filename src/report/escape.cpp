#include "report/escape.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "data/cell_text.hpp"

namespace ordq {
namespace {

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

}  // namespace

std::string csv_field(std::string_view text) {
  const bool formula = !text.empty() && is_among(text.front(), "=+-@\t\r") && !parse_number(text);
  std::string field = formula ? "'" : "";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return text.find_first_of(",\"\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

std::string csv_number(double number) {
  return std::isnan(number) ? "" : fmt::format("{}", number);
}

std::string latex_text(std::string_view text) {
  static const std::map<char, std::string_view> commands{
      {'\\', "\\textbackslash{}"}, {'~', "\\textasciitilde{}"}, {'^', "\\textasciicircum{}"},
      {'<', "\\textless{}"},       {'>', "\\textgreater{}"},    {'|', "\\textbar{}"}};
  std::string escaped;
  for (const char letter : text) {
    if (commands.contains(letter)) {
      escaped += commands.at(letter);
    } else if (is_among(letter, "#$%&_{}")) {
      escaped += {'\\', letter};
    } else if (is_among(letter, "[]*`") || (letter == '-' && escaped.ends_with('-'))) {
      escaped += {'{', letter, '}'};  // Or else an option of `\\`, or a ligature.
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (is_among(letter, "\\`*_[]<>|&~$#")) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace ordq
