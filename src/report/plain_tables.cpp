// Tables as text, Markdown and CSV.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/columns.hpp"
#include "report/escape.hpp"
#include "report/tables.hpp"
#include "report/wording.hpp"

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

std::string csv_figures(const std::optional<Score>& score) {
  if (!score) return ",,,0,,";
  return fmt::format("{},{},{},{:d},{},{}", score->mean, csv_number(score->deviation),
                     csv_number(score->p_value), score->bold, csv_field(score->chosen),
                     csv_number(score->spread));
}

std::string csv_intervals(const std::optional<Score>& score) {
  if (!score || !score->intervals) return ",,";
  return fmt::format(",{},{}", score->intervals->coverage, score->intervals->width);
}

template <class Render>
std::string each_table(const std::vector<Comparison>& tables, const Render& render) {
  Names texts;
  for (const Comparison& table : tables) texts.push_back(render(table));
  return fmt::format("{}", fmt::join(texts, "\n"));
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

std::string csv_tables(const std::vector<Comparison>& tables) {
  std::string text =
      "dataset,protocol,measure,method,mean,std,p_value,bold,chosen,spread,repeats,selected_by";
  const bool with_change = !tables.empty() && tables.front().kind == RowKind::kClassifiers;
  const bool with_intervals = std::ranges::any_of(tables, [](const Comparison& table) {
    return std::ranges::any_of(table.columns, &ScoreColumn::has_intervals);
  });
  text +=
      fmt::format("{}{}\n", with_change ? ",change" : "", with_intervals ? ",coverage,width" : "");
  for (const Comparison& table : tables) {
    for (const ScoreColumn& column : table.columns) {
      for (std::size_t row = 0; row < column.methods.size(); ++row) {
        const std::optional<Score>& score = column.scores[row];
        text += fmt::format("{},{},{},{},{},{},{}", csv_field(column.dataset),
                            csv_field(column.protocol), column.measure.name,
                            csv_field(column.methods[row]), csv_figures(score), column.repeats,
                            column.selected_by);
        if (with_change) text += ',' + (score && score->change ? csv_number(*score->change) : "");
        if (with_intervals) text += csv_intervals(score);
        text += '\n';
      }
    }
  }
  return text;
}

}  // namespace ordq
