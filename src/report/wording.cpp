#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "measure/statistics.hpp"
#include "report/cells.hpp"
#include "sampling/protocols.hpp"

namespace ordq {
namespace {

/// With fewer, even a method that wins every time has a p-value above the level.
constexpr int kLeastUnitsForTest = 8;

std::string direction_of(const Comparison& table) {
  for (const ScoreColumn& column : table.columns) {
    if (column.measure.nominal)
      return fmt::format("{} should be near {}", column.measure.label, *column.measure.nominal);
  }
  const auto scores = std::ranges::count_if(
      table.columns, [](const ScoreColumn& column) { return column.measure.is_score; });
  if (scores == 0) return "lower is better";
  return scores == count_of(table.columns) ? "higher is better"
                                           : "errors should be low, and scores high";
}

Names notes_on_tests(const Comparison& table, const Dialect& dialect) {
  const int repeats = std::ranges::max(table.columns, {}, &ScoreColumn::repeats).repeats;
  const bool deviation = shows_deviation(table, dialect);
  Names notes;
  if (deviation)
    notes.push_back(
        fmt::format("{} is the standard deviation over the samples.", plus_minus(dialect.latex)));
  notes.push_back(table.kind == RowKind::kTrials
                      ? fmt::format("{} marks each method's winner.", dialect.emphasis)
                      : fmt::format("{} marks the {} mean, and each that a paired Wilcoxon test at "
                                    "p = {} cannot tell from it.",
                                    dialect.emphasis,
                                    direction_of(table).starts_with("lower") ? "lowest" : "best",
                                    kSignificanceLevel));
  if (table.kind == RowKind::kClassifiers)
    notes.emplace_back(
        "Each column is tested by itself, and percentages are against its first row.");
  if (table.kind == RowKind::kDatasets) notes.emplace_back("Each row is tested by itself.");
  if (repeats == 1) return notes;
  if (deviation)
    notes.emplace_back(
        "A number in parentheses is the spread between repeats: the standard deviation of their "
        "means.");
  if (table.kind == RowKind::kTrials) return notes;
  notes.push_back(repeats >= kLeastUnitsForTest
                      ? "The test takes each repeat's mean as one observation."
                      : fmt::format("The test takes each repeat's mean as one observation, and "
                                    "with fewer than {} repeats it can tell no methods apart.",
                                    kLeastUnitsForTest));
  return notes;
}

Names notes_on_column(const ScoreColumn& column, bool deviation) {
  const Measure& measure = column.measure;
  Names notes;
  if (column.has_intervals() && deviation)
    notes.emplace_back(
        "Square brackets give how often the intervals hold the true share, and their mean width.");
  if (measure.of_intervals != nullptr)
    return {"The intervals are at 95%, and a method that gave none has a dash."};
  if (column.selected_by != measure.name)
    notes.push_back(fmt::format("Where {} chose no settings, the winners are those of {}.",
                                measure.label, measure_named(column.selected_by).label));
  if (!measure.smoothed) return notes;
  notes.push_back(
      column.sample_size == 0
          ? fmt::format("{} smooths the shares by 1/(2N) for a sample of N items.", measure.label)
          : fmt::format("{} smooths the shares by {:.3g} for samples of {}.", measure.label,
                        smoothing_epsilon(column.sample_size),
                        counted(column.sample_size, "item")));
  return notes;
}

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

std::string title_of(const Comparison& table) {
  std::string where;
  if (table.kind == RowKind::kClassifiers || table.kind == RowKind::kSettings) {
    ScoreColumn column = table.columns.front();
    column.heading.clear();
    where = fmt::format(" on {} {}", column.dataset, column_label(table, column));
  }
  if (table.kind == RowKind::kDatasets)
    where = " under " + protocol_label(table.columns.front().protocol) +
            (table.sweep.empty() ? "" : " with " + table.sweep);
  return fmt::format("Mean {} {}{} ({})", table.kind == RowKind::kTrials ? "validation" : "test",
                     fmt::join(table.measures(), " and "), where, direction_of(table));
}

std::string row_heading(const Comparison& table) {
  if (table.kind == RowKind::kDatasets) return "data set";
  return table.kind == RowKind::kClassifiers ? "classifier" : "method";
}

std::string verdict_on(const Standings& standings) {
  const std::string friedman =
      fmt::format("Friedman's test over {} gives p = {:.2g}",
                  counted(standings.datasets, "data set"), standings.friedman_p_value);
  if (!standings.ranks_differ())
    return friedman + ", so the ranks may differ by chance, and no pair is tested.";
  return fmt::format("{}, and Nemenyi's critical difference at 0.05 is {:.2f}.", friedman,
                     standings.critical_difference);
}

Names footnotes_of(const Comparison& table, const Dialect& dialect) {
  Names notes = notes_on_tests(table, dialect);
  bool has_dash = false;
  for (const ScoreColumn& column : table.columns) {
    for (const std::string& note : notes_on_column(column, shows_deviation(table, dialect))) {
      if (!position_in(notes, note)) notes.push_back(note);
    }
    has_dash = has_dash || !std::ranges::all_of(column.scores, &std::optional<Score>::has_value);
  }
  if (has_dash)
    notes.emplace_back(
        "A dash stands for what was not run, failed, or does not suit the data or the classifier.");
  if (table.standings) {
    notes.push_back(verdict_on(*table.standings));
    notes.emplace_back(
        "Means and ranks are tested with the data sets as units. Seconds leave out the fits that "
        "methods share.");
  }
  std::ranges::copy(notes_on_left_out(table, dialect), std::back_inserter(notes));
  return notes;
}

Names notes_on_left_out(const Comparison& table, const Dialect& dialect) {
  return column_of<Names>(table.left_out, [&](const auto& entry) {
    return fmt::format("Not compared, as {}: {}.", entry.first,
                       fmt::join(column_of<Names>(entry.second, dialect.escape), ", "));
  });
}

}  // namespace ordq
