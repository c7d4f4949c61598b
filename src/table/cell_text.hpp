#pragma once

// What the text of a single cell means.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ordq {

/// The finite number that is all of `text`, written with this decimal mark.
std::optional<double> parse_number(std::string_view text, char decimal = '.');

/// The same with a decimal point, or else a decimal comma.
inline std::optional<double> number_with_any_mark(std::string_view text) {
  const std::optional<double> number = parse_number(text);
  return number ? number : parse_number(text, ',');
}

/// Whether the one mark in this number could as well group thousands, as in `1,250`.
bool could_group_thousands(std::string_view number, char mark);

/// The form in which names of classes are compared: folded, and with `5` equal to `5.0`.
std::string canonical_name(std::string_view text);

/// The form in which the values of one column are one: folded, and with `5.0` as `5`, since pandas
/// writes whole numbers so once their column has a gap. `3.1` and `3.10` differ.
std::string folded_value(std::string_view text);

/// The same without a language model's emphasis, quotes and closing punctuation: `**Yes**`,
/// `"yes"` and `Yes.` are `yes`.
std::string plain_answer(std::string_view text);

/// 0 for `false` and 1 for `true`, in any letter case.
std::optional<int> truth_value(std::string_view text);

/// Undoes the splitting of a list where that has cut a `known` name at its commas.
std::vector<std::string> with_commas_restored(const std::vector<std::string>& pieces,
                                              const std::vector<std::string>& known);

/// The numbers that the runs of digits in `text` spell.
std::vector<double> digit_runs(std::string_view text);

/// `2024-01`, `2024-01-15` or `15.01.2024`, perhaps with a time after it.
bool is_date(std::string_view text);

/// Empty, `NA`, `NaN` and the like.
bool is_missing(std::string_view text);

/// A number with a currency, a percent sign or grouped digits, such as `$1,200.50`.
bool is_formatted_number(std::string_view text);

}  // namespace ordq
