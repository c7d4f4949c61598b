// Tables as text, Markdown and CSV.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/columns.hpp"
#include "report/escape.hpp"
#include "report/tables.hpp"
#include "report/wording.hpp"

namespace ordq {
namespace {

struct Style {
  std::string (*escape)(std::string_view text);
  std::string_view bold_before;
  std::string_view bold_after;
};

/// The header, a row for each method, and last any uniform guess.
std::vector<Names> cells_of(const Comparison& table, const Style& style) {
  std::vector<Names> rows{{row_heading(table)}};
  for (const std::string& label : table.labels) rows.push_back({style.escape(label)});
  if (table.columns.front().uniform) rows.push_back({"uniform guess"});
  for (std::size_t row = 0; !table.settings.empty() && row < rows.size(); ++row)
    rows[row].push_back(
        row == 0 ? "setting"
                 : style.escape(row > table.settings.size() ? "" : table.settings[row - 1]));
  for (const ScoreColumn& column : table.columns) {
    rows.front().push_back(style.escape(column_heading(table, column)));
    for (int row = 1; const std::optional<Score>& score : column.scores) {
      const std::string text = score ? score_text(*score) : "-";
      rows[row++].push_back(score && score->bold
                                ? fmt::format("{}{}{}", style.bold_before, text, style.bold_after)
                                : text);
    }
    if (column.uniform) rows.back().push_back(score_text(*column.uniform));
  }
  return rows;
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
  constexpr Style kStyle{.escape = [](std::string_view text) { return std::string(text); },
                         .bold_before = "",
                         .bold_after = " *"};
  return each_table(tables, [&](const Comparison& table) {
    return fmt::format("{}\n\n{}\n{}\n", title_of(table), align_columns(cells_of(table, kStyle)),
                       fmt::join(footnotes_of(table, "*"), "\n"));
  });
}

std::string markdown_tables(const std::vector<Comparison>& tables) {
  constexpr Style kStyle{.escape = markdown_text, .bold_before = "**", .bold_after = "**"};
  return each_table(tables, [&](const Comparison& table) {
    std::vector<Names> rows = cells_of(table, kStyle);
    rows.insert(rows.begin() + 1, Names(rows.front().size(), "---"));
    std::string text = markdown_text(title_of(table)) + "\n\n";
    for (const Names& row : rows) text += fmt::format("| {} |\n", fmt::join(row, " | "));
    return fmt::format("{}\n{}\n", text, fmt::join(footnotes_of(table, "Bold"), "\n"));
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
