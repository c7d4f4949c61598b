#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ordq {

using Names = std::vector<std::string>;
/// A text for each item.
using Documents = std::vector<std::string>;

std::string_view trim(std::string_view text);

/// Whether `text` is UTF-8 without NUL, as HDF5 strings must be.
bool is_text(std::string_view text);

/// The form in which names are compared: Unicode-normalised and case-folded, with single spaces.
std::string casefold(std::string_view text);

/// Removes the first character from `text` and returns its code point; a stray byte gives -1.
std::int32_t pop_character(std::string_view& text);

/// Appends a code point as UTF-8.
void append_character(std::string& text, std::int32_t code);

/// Removes the first line from `text`, and returns it without its ending of any kind.
std::string_view pop_line(std::string_view& text);

/// The parts of `text` between white space.
Names words_of(const std::string& text);

/// The trimmed parts of `text` between these marks.
Names parts_of(std::string_view text, char mark);

/// `text` with a space for each control character, for a terminal.
std::string one_line(std::string text);

/// `text` escaped for HTML and SVG, also within an attribute's quotes.
std::string html_text(std::string_view text);

/// The columns that `text` takes in a terminal.
int display_width(std::string_view text);

/// Where `name` stands among `names`: as it is spelt, or else in the same `form`, such as
/// `casefold`.
std::optional<int> position_in(const Names& names, std::string_view name,
                               std::string (*form)(std::string_view) = nullptr);

template <class Entries>
Names names_of(const Entries& entries) {
  Names names;
  names.reserve(entries.size());
  for (const auto& entry : entries) names.emplace_back(entry.name);
  return names;
}

/// The entry with this name, or null.
template <class Entries>
const typename Entries::value_type* find_named(const Entries& entries, std::string_view name) {
  for (const auto& entry : entries) {
    if (entry.name == name) return &entry;
  }
  return nullptr;
}

// The parts that messages are made of.

/// `text` in backticks for a message: on one line, and cut short if long.
std::string ticked(std::string_view text);

/// "`a`, `b` and `c`", cut short if long.
std::string listed(const Names& names, std::string_view conjunction = "and");

/// "1 row" or "20,000 rows".
std::string counted(std::int64_t count, std::string_view noun);

/// "0.4 s", "12 min 5 s" or "3 h 20 min".
std::string duration_text(double seconds);

/// The fix for an unknown name: the nearest known one, if any is near, then `intro` and them all.
std::string suggest(std::string_view unknown, const Names& known, std::string_view intro);

}  // namespace ordq
