#include "core/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ordq {
namespace {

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
