#include "report/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "measure/statistics.hpp"
#include "sampling/protocols.hpp"

namespace ordq {
namespace {

std::string_view plus_minus(bool latex) { return latex ? "$\\pm$" : "±"; }

}  // namespace

std::string protocol_label(const std::string& name) {
  const Protocol* known = find_named(all_protocols(), name);
  return known != nullptr ? std::string(known->label) : name;
}

std::string column_label(const Comparison& table, const ScoreColumn& column) {
  if (!column.heading.empty()) return column.heading;
  const std::string protocol = protocol_label(column.protocol);
  return table.measures().size() > 1 ? fmt::format("{} {}", protocol, column.measure.label)
                                     : protocol;
}

std::string column_heading(const Comparison& table, const ScoreColumn& column) {
  return column.heading.empty() ? column.dataset + ' ' + column_label(table, column)
                                : column.heading;
}

std::string score_text(const Score& score, bool latex) {
  const auto number = [&](double value, int digits) {
    const std::string text = fmt::format("{:.{}f}", value, digits);
    return latex && text.starts_with("0.") ? text.substr(1) : text;
  };
  const char* percent = latex ? "\\%" : "%";
  std::string text = number(score.mean, 4);
  if (score.change) {
    text += fmt::format(" ({:+.1f}{})", 100 * *score.change, percent);
  } else {
    if (!std::isnan(score.deviation))
      text += fmt::format(" {} {}", plus_minus(latex), number(score.deviation, 3));
    if (!std::isnan(score.spread)) text += fmt::format(" ({})", number(score.spread, 4));
  }
  if (score.intervals) {
    text += fmt::format(" [{:.1f}{}, {}]", 100 * score.intervals->coverage, percent,
                        number(score.intervals->width, 3));
  }
  return text;
}

std::string title_of(const Comparison& table) {
  std::string where;
  if (table.kind == RowKind::kClassifiers || table.kind == RowKind::kSettings) {
    ScoreColumn column = table.columns.front();
    column.heading.clear();
    where = fmt::format(" on {} {}", column.dataset, column_label(table, column));
  }
  if (table.kind == RowKind::kDatasets)
    where = " under " + protocol_label(table.columns.front().protocol);
  return fmt::format("Mean {} {}{} (lower is better)",
                     table.kind == RowKind::kTrials ? "validation" : "test",
                     fmt::join(table.measures(), " and "), where);
}

std::string row_heading(const Comparison& table) {
  if (table.kind == RowKind::kDatasets) return "data set";
  return table.kind == RowKind::kClassifiers ? "classifier" : "method";
}

Names footnotes_of(const Comparison& table, std::string_view emphasis, bool latex) {
  const auto any_column = [&](auto condition) {
    return std::ranges::find_if(table.columns, condition) != table.columns.end();
  };
  Names notes;
  const auto note = [&](std::string text) {
    if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
  };
  note(fmt::format("{} is the standard deviation over the samples.", plus_minus(latex)));
  note(table.kind == RowKind::kTrials
           ? fmt::format("{} marks each method's winner.", emphasis)
           : fmt::format("{} marks the lowest mean, and each that a paired Wilcoxon test at p = "
                         "{} cannot tell from it.",
                         emphasis, kSignificanceLevel));
  if (table.kind == RowKind::kClassifiers)
    note("Each column is tested by itself, and percentages are against its first row.");
  if (table.kind == RowKind::kDatasets) note("Each row is tested by itself.");
  if (any_column([](const ScoreColumn& column) { return column.repeats > 1; })) {
    note(
        "A number in brackets is the spread between repeats: the standard deviation of their "
        "means.");
    if (table.kind != RowKind::kTrials)
      note("Wilcoxon's test holds the split fixed, so it does not account for that spread.");
  }
  for (const ScoreColumn& column : table.columns) {
    if (column.has_intervals())
      note(
          "Square brackets give how often the intervals hold the true share, and their mean "
          "width.");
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
    note(
        "A dash stands for what was not run, failed, or does not suit the data or the classifier.");
  }
  return notes;
}

}  // namespace ordq
