// Tables as text, Markdown and CSV.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/cells.hpp"
#include "report/tables.hpp"
#include "table/output.hpp"

namespace ordq {
namespace {

/// `before` and `after` enclose a marked cell.
std::vector<Names> texts_in(const Cells& rows, std::string_view before, std::string_view after) {
  return column_of<std::vector<Names>>(rows, [&](const std::vector<Cell>& row) {
    return column_of<Names>(row, [&](const Cell& cell) {
      return cell.marked ? fmt::format("{}{}{}", before, cell.text, after) : cell.text;
    });
  });
}

template <class Render>
std::string each_table(const std::vector<Comparison>& tables, const Render& render) {
  return fmt::format("{}", fmt::join(column_of<Names>(tables, render), "\n"));
}

}  // namespace

std::string text_tables(const std::vector<Comparison>& tables) {
  constexpr Dialect kText{.emphasis = "*"};
  return each_table(tables, [&](const Comparison& table) {
    return fmt::format("{}\n\n{}\n{}\n", title_of(table),
                       align_columns(texts_in(cells_of(table, kText).all(), "", " *")),
                       fmt::join(footnotes_of(table, kText), "\n"));
  });
}

std::string markdown_tables(const std::vector<Comparison>& tables) {
  constexpr Dialect kMarkdown{.escape = markdown_text};
  return each_table(tables, [&](const Comparison& table) {
    std::vector<Names> rows = texts_in(cells_of(table, kMarkdown).all(), "**", "**");
    rows.insert(rows.begin() + 1, Names(rows.front().size(), "---"));
    std::string text = markdown_text(title_of(table)) + "\n\n";
    for (const Names& row : rows) text += fmt::format("| {} |\n", fmt::join(row, " | "));
    return fmt::format("{}\n{}\n", text, fmt::join(footnotes_of(table, kMarkdown), "\n"));
  });
}

Table scores_table(const std::vector<Comparison>& tables) {
  const bool with_change = !tables.empty() && tables.front().kind == RowKind::kClassifiers;
  const bool with_intervals = std::ranges::any_of(tables, [](const Comparison& table) {
    return std::ranges::any_of(table.columns, &ScoreColumn::has_intervals);
  });
  Names header{"dataset", "protocol", "measure", "method", "mean",    "std",
               "p_value", "bold",     "chosen",  "spread", "repeats", "selected_by"};
  if (with_change) header.emplace_back("change");
  if (with_intervals) header.insert(header.end(), {"coverage", "width"});
  const Score no_score{.mean = NAN, .deviation = NAN, .spread = NAN, .p_value = NAN};
  const IntervalScore no_intervals{.coverage = NAN, .width = NAN};
  TableWriter rows(header);
  for (const Comparison& table : tables) {
    for (const ScoreColumn& column : table.columns) {
      for (std::size_t row = 0; row < column.methods.size(); ++row) {
        const Score score = column.scores[row].value_or(no_score);
        const IntervalScore intervals = score.intervals.value_or(no_intervals);
        rows.add(column.dataset, column.protocol, std::string(column.measure.name),
                 column.methods[row], score.mean, score.deviation, score.p_value,
                 score.bold ? 1 : 0, score.chosen, score.spread, column.repeats,
                 column.selected_by);
        if (with_change) rows.add(score.change.value_or(NAN));
        if (with_intervals) rows.add(intervals.coverage, intervals.width);
      }
    }
  }
  return rows.take();
}

std::string csv_tables(const std::vector<Comparison>& tables) {
  return csv_text(scores_table(tables));
}

}  // namespace ordq
