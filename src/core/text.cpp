#include "core/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <memory>
#include <numeric>
#include <ranges>
#include <sstream>

namespace ordq {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Levenshtein's distance.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// Nothing unless one name could be a misspelling or an abbreviation of the other. Among short
/// names, one other letter makes another word.
std::optional<std::size_t> slips_between(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  const std::size_t distance = edit_distance(a, b);
  if (4 * distance <= b.size()) return distance;
  if (distance == 2 && a.size() > 2 && std::ranges::is_permutation(a, b)) return 1;
  if (distance <= 2 && a.size() > distance + 1 && a.substr(0, 2) == b.substr(0, 2)) return distance;
  if (b.starts_with(a) && a.size() > 2 && b.size() <= 3 * a.size()) return 2;
  return std::nullopt;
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

std::string ticked(std::string_view text) {
  constexpr int kMostCharacters = 100;
  std::string shown;
  for (int i = 0; i < kMostCharacters && !text.empty(); ++i) {
    const std::string_view before = text;
    const bool printable = pop_character(text) >= ' ';
    shown += printable ? before.substr(0, before.size() - text.size()) : "?";
  }
  return fmt::format("`{}{}`", shown, text.empty() ? "" : "...");
}

std::string listed(const Names& names, std::string_view conjunction) {
  constexpr std::size_t kMostNames = 24;
  const std::size_t shown = std::min(names.size(), kMostNames);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == names.size() ? fmt::format(" {} ", conjunction) : ", ";
    text += ticked(names[i]);
  }
  if (shown < names.size()) text += fmt::format(" {} {} more", conjunction, names.size() - shown);
  return text;
}

std::string counted(std::int64_t count, std::string_view noun) {
  const char* plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : plural);
}

std::string duration_text(double seconds) {
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  const std::int64_t whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string suggest(std::string_view unknown, const Names& known, std::string_view intro) {
  const auto letters_of = [](std::string_view name) {
    std::string letters = casefold(name);
    std::erase_if(letters, [](char c) { return c == '-' || c == '_'; });
    return letters;
  };
  const std::string target = letters_of(unknown);
  std::size_t least = std::string::npos;
  std::string advice;
  for (const std::string& name : known) {
    const std::optional<std::size_t> slips = slips_between(target, letters_of(name));
    if (!slips || *slips >= least) continue;
    least = *slips;
    advice = fmt::format("write {}; ", ticked(name));
  }
  return fmt::format("{}{} {}", advice, intro, known.empty() ? "none" : listed(known));
}

}  // namespace ordq
