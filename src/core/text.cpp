#include "core/text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iterator>
#include <memory>
#include <ranges>
#include <sstream>

namespace ordq {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

}  // namespace

std::int32_t pop_character(std::string_view& text) {
  utf8proc_int32_t character = 0;
  const auto length = utf8proc_iterate(bytes_of(text), std::ssize(text), &character);
  text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
  return length > 0 ? character : -1;
}

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

bool is_text(std::string_view text) {
  while (!text.empty()) {
    if (pop_character(text) <= 0) return false;
  }
  return true;
}

std::string casefold(std::string_view text) {
  constexpr int kOptions = UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                           UTF8PROC_CASEFOLD | UTF8PROC_IGNORE | UTF8PROC_STRIPCC;
  utf8proc_uint8_t* mapped = nullptr;
  const auto length = utf8proc_map(bytes_of(text), std::ssize(text), &mapped,
                                   static_cast<utf8proc_option_t>(kOptions));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, &std::free);
  if (length < 0) return std::string(text);
  std::string folded(trim({reinterpret_cast<const char*>(mapped), std::size_t(length)}));
  const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
  folded.erase(std::ranges::unique(folded, both_spaces).begin(), folded.end());
  return folded;
}

void append_character(std::string& text, std::int32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
}

Names words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

Names parts_of(std::string_view text, char mark) {
  Names parts;
  for (const auto part : std::views::split(text, mark))
    parts.emplace_back(trim(std::string_view(part.begin(), part.end())));
  return parts;
}

std::string one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return text;
}

std::string_view pop_line(std::string_view& text) {
  const std::string_view line(
      text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  text.remove_prefix(std::min<std::size_t>(text.size(), text.starts_with("\r\n") ? 2 : 1));
  return line;
}

std::string html_text(std::string_view text) {
  constexpr std::int32_t kReplacement = 0xFFFD;
  std::string escaped;
  while (!text.empty()) {
    const std::int32_t code = pop_character(text);
    if (code > 0 && code < 0x80 &&
        std::string_view("<>&\"'").find(static_cast<char>(code)) != std::string_view::npos) {
      escaped += "&#" + std::to_string(code) + ';';
    } else {  // XML forbids the others.
      const bool allowed =
          (code >= ' ' || code == '\n' || code == '\t') && code != 0xFFFE && code != 0xFFFF;
      append_character(escaped, allowed ? code : kReplacement);
    }
  }
  return escaped;
}

int display_width(std::string_view text) {
  int width = 0;
  while (!text.empty()) width += utf8proc_charwidth(pop_character(text));
  return width;
}

std::optional<int> position_in(const Names& names, std::string_view name,
                               std::string (*form)(std::string_view)) {
  auto found = std::ranges::find(names, name);
  if (found == names.end() && form != nullptr) found = std::ranges::find(names, form(name), form);
  if (found == names.end()) return std::nullopt;
  return static_cast<int>(found - names.begin());
}

}  // namespace ordq
