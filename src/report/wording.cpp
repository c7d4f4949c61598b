#include "report/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "measure/statistics.hpp"
#include "sampling/protocols.hpp"

namespace ordq {

std::string protocol_label(const std::string& protocol) {
  const Protocol* known = find_named(all_protocols(), protocol);
  return known != nullptr ? std::string(known->label) : protocol;
}

std::string score_text(const Score& score, std::string_view plus_minus, bool leading_zeros) {
  const auto number = [&](double value, int digits) {
    const std::string text = fmt::format("{:.{}f}", value, digits);
    return !leading_zeros && text.starts_with("0.") ? text.substr(1) : text;
  };
  std::string text = number(score.mean, 4);
  if (!std::isnan(score.deviation))
    text += fmt::format(" {} {}", plus_minus, number(score.deviation, 3));
  if (!std::isnan(score.spread)) text += fmt::format(" ({})", number(score.spread, 4));
  return text;
}

std::string title_of(const Comparison& table) {
  return fmt::format("Mean test {} (lower is better)", table.measure.label);
}

Names footnotes_of(const Comparison& table, std::string_view emphasis,
                   std::string_view plus_minus) {
  const auto any_column = [&](auto condition) {
    return std::ranges::find_if(table.columns, condition) != table.columns.end();
  };
  Names notes{fmt::format("{} is the standard deviation over the samples.", plus_minus),
              fmt::format("{} marks the lowest mean, and each that a paired Wilcoxon test at p = "
                          "{} cannot tell from it.",
                          emphasis, kSignificanceLevel)};
  if (any_column([](const ScoreColumn& column) { return column.repeats > 1; })) {
    notes.emplace_back(
        "In brackets is the spread between splits: the standard deviation of their means.");
    notes.emplace_back(
        "Wilcoxon's test holds the split fixed, so it does not account for that spread.");
  }
  Names others;
  for (const ScoreColumn& column : table.columns) {
    const std::string label(find_named(all_measures(), column.selected_by)->label);
    if (label != table.measure.label && std::ranges::count(others, label) == 0)
      others.push_back(label);
  }
  if (!others.empty()) {
    notes.push_back(fmt::format("Where {} chose no settings, those chosen by {} are shown.",
                                table.measure.label, fmt::join(others, " or ")));
  }
  if (any_column([](const ScoreColumn& column) {
        return !std::ranges::all_of(column.scores, &std::optional<Score>::has_value);
      })) {
    notes.emplace_back("A dash stands for a method that was not run, or whose trials all failed.");
  }
  return notes;
}

}  // namespace ordq
