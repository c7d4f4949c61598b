#include "table/cell_text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>

#include "table/dates.hpp"

#include "core/text.hpp"

namespace ordq {
namespace {

bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

constexpr std::size_t kLongestNumber = 64;
constexpr std::string_view kUnicodeMinus = "−";

std::string_view without_sign(std::string_view text) {
  if (text.starts_with(kUnicodeMinus)) return text.substr(kUnicodeMinus.size());
  return text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text;
}

/// The text within its outermost markup, or all of it.
std::string_view within_markup(std::string_view text) {
  using Marks = std::pair<std::string_view, std::string_view>;
  static constexpr auto kMarks = std::to_array<Marks>({{"*", "*"},
                                                       {"_", "_"},
                                                       {"`", "`"},
                                                       {"\"", "\""},
                                                       {"'", "'"},
                                                       {"“", "”"},
                                                       {"‘", "’"},
                                                       {"„", "“"},
                                                       {"«", "»"},
                                                       {"「", "」"},
                                                       {"[", "]"},
                                                       {"(", ")"},
                                                       {"", "."},
                                                       {"", "!"},
                                                       {"", "。"}});
  for (const auto& [before, after] : kMarks) {
    const std::size_t marks = before.size() + after.size();
    if (text.size() > marks && text.starts_with(before) && text.ends_with(after))
      return trim(text.substr(before.size(), text.size() - marks));
  }
  return text;
}

std::string_view without_zero_fraction(std::string_view text) {
  return text.ends_with(".0") && parse_number(text) ? text.substr(0, text.size() - 2) : text;
}

}  // namespace

std::optional<double> parse_number(std::string_view text, char decimal) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const char* last = std::to_address(text.end());
  const auto [end, error] = fast_float::from_chars_advanced(
      std::to_address(text.begin()), last, number,
      fast_float::parse_options(fast_float::chars_format::general, decimal));
  if (error == std::errc() && end == last && std::isfinite(number))
    return number + 0.0;  // -0 becomes 0.
  // The sign of the number or of its exponent may be U+2212.
  const std::size_t minus = text.substr(0, kLongestNumber).find(kUnicodeMinus);
  if (minus == std::string_view::npos) return std::nullopt;
  return parse_number(std::string(text).replace(minus, kUnicodeMinus.size(), "-"), decimal);
}

bool could_group_thousands(std::string_view number, char mark) {
  number = without_sign(number);
  const std::size_t position = number.find(mark);
  return position >= 1 && position <= 3 && number.front() != '0' && number.size() == position + 4 &&
         all_digits(number.substr(position + 1));
}

std::string canonical_name(std::string_view text) {
  std::optional<double> number = parse_number(trim(text));
  if (!number && !could_group_thousands(text, ',')) number = parse_number(trim(text), ',');
  return number ? fmt::format("{}", *number) : casefold(text);
}

std::string folded_value(std::string_view text) {
  // Other punctuation may carry meaning, as in a scale with `yes` and `YES!`.
  if (text.size() > 1 && text.ends_with('.') && !text.ends_with("..")) text.remove_suffix(1);
  return casefold(without_zero_fraction(text));
}

std::string plain_answer(std::string_view text) {
  const std::string folded = casefold(text);
  std::string_view answer = folded;
  for (std::string_view inner = within_markup(answer); !inner.empty() && inner != answer;
       inner = within_markup(answer))
    answer = inner;
  return std::string(without_zero_fraction(answer));
}

std::optional<int> truth_value(std::string_view text) {
  return position_in({"false", "true"}, casefold(text));
}

Names with_commas_restored(const Names& pieces, const Names& known) {
  std::set<std::string> whole;
  std::map<Names, std::string> by_pieces;
  std::size_t most = 0;
  for (const std::string& name : known) {
    whole.insert(canonical_name(name));
    if (name.find(',') == std::string::npos) continue;
    most =
        std::max(most, by_pieces.emplace(parts_of(casefold(name), ','), name).first->first.size());
  }
  Names names;
  for (std::size_t first = 0, taken = 0; first < pieces.size(); first += taken) {
    names.push_back(pieces[first]);
    taken = 1;
    Names run;
    bool has_unknown = false;
    for (const std::string& piece :
         std::span(pieces).subspan(first, std::min(most, pieces.size() - first))) {
      run.push_back(casefold(piece));
      has_unknown = has_unknown || !whole.contains(canonical_name(piece));
      if (!has_unknown || !by_pieces.contains(run)) continue;
      names.back() = by_pieces[run];
      taken = run.size();
    }
  }
  return names;
}

std::vector<double> digit_runs(std::string_view text) {
  std::vector<double> runs;
  for (bool within = false; const char letter : text) {
    const bool digit = letter >= '0' && letter <= '9';
    if (digit && !within) runs.push_back(0);
    if (digit) runs.back() = 10 * runs.back() + (letter - '0');
    within = digit;
  }
  return runs;
}

bool is_date(std::string_view text) {
  return text.find_first_of("0123456789") != std::string_view::npos && !parse_number(text) &&
         (DateReader::can_read(std::string(text)) ||
          DateReader::can_read(std::string(text.substr(0, text.find_first_of(" T")))));
}

bool is_missing(std::string_view text) {
  constexpr std::array<std::string_view, 8> kSpellings{"",     "na",  "n/a",  "#n/a",
                                                       "<na>", "nan", "null", "?"};
  return text.size() <= 4 && std::ranges::count(kSpellings, casefold(text)) > 0;
}

bool is_formatted_number(std::string_view text) {
  constexpr std::array<std::string_view, 15> kOrnaments{"$", "€", "£", "¥", "₹", "%", " ", ",",
                                                        ".", "'", "’", "(", ")", "−", "_"};
  if (text.size() > kLongestNumber) return false;
  std::string digits = casefold(text);
  for (const std::string_view ornament : kOrnaments) {
    for (auto at = digits.find(ornament); at != std::string::npos; at = digits.find(ornament, at)) {
      digits.erase(at, ornament.size());
    }
  }
  return all_digits(without_sign(digits));
}

}  // namespace ordq
