#include "report/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "measure/statistics.hpp"
#include "sampling/protocols.hpp"

namespace ordq {

std::string column_label(const Comparison& table, const ScoreColumn& column) {
  const Protocol* known = find_named(all_protocols(), column.protocol);
  const std::string protocol = known != nullptr ? std::string(known->label) : column.protocol;
  return table.measures().size() > 1 ? fmt::format("{} {}", protocol, column.measure.label)
                                     : protocol;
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
  return fmt::format("Mean {} {} (lower is better)", table.of_trials ? "validation" : "test",
                     fmt::join(table.measures(), " and "));
}

Names footnotes_of(const Comparison& table, std::string_view emphasis,
                   std::string_view plus_minus) {
  const auto any_column = [&](auto condition) {
    return std::ranges::find_if(table.columns, condition) != table.columns.end();
  };
  Names notes;
  const auto note = [&](std::string text) {
    if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
  };
  note(fmt::format("{} is the standard deviation over the samples.", plus_minus));
  note(table.of_trials
           ? fmt::format("{} marks each method's winner.", emphasis)
           : fmt::format("{} marks the lowest mean, and each that a paired Wilcoxon test at p = "
                         "{} cannot tell from it.",
                         emphasis, kSignificanceLevel));
  if (any_column([](const ScoreColumn& column) { return column.repeats > 1; })) {
    note("In brackets is the spread between repeats: the standard deviation of their means.");
    if (!table.of_trials)
      note("Wilcoxon's test holds the split fixed, so it does not account for that spread.");
  }
  for (const ScoreColumn& column : table.columns) {
    if (column.selected_by != column.measure.name) {
      note(fmt::format("Where {} chose no settings, the winners are those of {}.",
                       column.measure.label, measure_named(column.selected_by).label));
    }
    if (column.measure.smoothed) {
      note(fmt::format("{} smooths the shares by {:.3g} for samples of {}.", column.measure.label,
                       column.epsilon, counted(std::llround(0.5 / column.epsilon), "item")));
    }
  }
  if (any_column([](const ScoreColumn& column) {
        return !std::ranges::all_of(column.scores, &std::optional<Score>::has_value);
      })) {
    note("A dash stands for what was not run, or failed.");
  }
  return notes;
}

}  // namespace ordq
