#include "report/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ordq {
namespace {

/// Four, or for means below 0.001 enough to show three of their digits.
int digits_of(const Comparison& table) {
  constexpr int kUsual = 4;
  double least = 1;
  for (const ScoreColumn& column : table.columns) {
    for (const std::optional<Score>& score : column.scores) {
      if (score && score->mean > 1e-9) least = std::min(least, score->mean);
    }
  }
  return table.style.digits.value_or(
      least < 1e-3 ? 2 - static_cast<int>(std::floor(std::log10(least))) : kUsual);
}

struct Numerals {
  int digits;
  bool deviation;
  bool latex;

  [[nodiscard]] Cell dash() const { return {.text = latex ? "--" : "-"}; }

  [[nodiscard]] std::string number(double value, int places) const {
    const std::string text = fmt::format("{:.{}f}", value, std::max(places, 1));
    return latex && text.starts_with("0.") ? text.substr(1) : text;
  }

  /// "0.0330 ± 0.008", then the spread in parentheses if there are repeats; or "0.0330 (+4.4%)".
  [[nodiscard]] Cell cell(const std::optional<Score>& score) const {
    if (!score) return dash();
    const char* percent = latex ? "\\%" : "%";
    std::string text = number(score->mean, digits);
    if (score->change) {
      text += fmt::format(" ({:+.1f}{})", 100 * *score->change, percent);
    } else if (deviation) {
      if (!std::isnan(score->deviation))
        text += fmt::format(" {} {}", plus_minus(latex), number(score->deviation, digits - 1));
      if (!std::isnan(score->spread)) text += fmt::format(" ({})", number(score->spread, digits));
    }
    if (score->intervals && deviation)
      text += fmt::format(" [{:.1f}{}, {}]", 100 * score->intervals->coverage, percent,
                          number(score->intervals->width, 3));
    return {.text = text, .marked = score->bold};
  }
};

Cells rows_of(const Standings& standings, const Numerals& numerals) {
  Cells rows{
      {{.text = "mean"}}, {{.text = "mean rank"}}, {{.text = "wins"}}, {{.text = "seconds"}}};
  for (const std::optional<Standings::Entry>& entry : standings.methods) {
    for (std::vector<Cell>& row : rows) row.push_back(numerals.dash());
    if (!entry) continue;
    rows[0].back() = {.text = numerals.number(entry->mean, numerals.digits),
                      .marked = entry->near_best_mean};
    rows[1].back() = {.text = fmt::format("{:.2f}", entry->rank), .marked = entry->near_best_rank};
    rows[2].back() = {.text = std::to_string(entry->wins)};
    if (entry->seconds)
      rows[3].back() = {.text =
                            fmt::format("{:.{}f}", *entry->seconds, *entry->seconds < 10 ? 2 : 0)};
  }
  return rows;
}

}  // namespace

Cells TableCells::all() const {
  Cells rows{header};
  rows.insert(rows.end(), body.begin(), body.end());
  rows.insert(rows.end(), footer.begin(), footer.end());
  return rows;
}

bool shows_deviation(const Comparison& table, const Dialect& dialect) {
  constexpr std::size_t kMostWideColumns = 4;  // On an article's page.
  return table.style.deviation.value_or(!dialect.latex || table.kind != RowKind::kDatasets ||
                                        table.columns.size() <= kMostWideColumns);
}

TableCells cells_of(const Comparison& table, const Dialect& dialect) {
  const Numerals numerals{.digits = digits_of(table),
                          .deviation = shows_deviation(table, dialect),
                          .latex = dialect.latex};
  TableCells cells{.header = {{.text = row_heading(table)}}, .body = {}, .footer = {}};
  for (const std::string& label : table.labels)
    cells.body.push_back({{.text = dialect.escape(label)}});
  std::vector<Cell> uniform{{.text = "uniform guess"}};
  if (!table.settings.empty()) {
    cells.header.push_back({.text = "setting"});
    for (int row = 0; const std::string& setting : table.settings)
      cells.body[row++].push_back({.text = dialect.escape(setting)});
    uniform.emplace_back();
  }
  for (const ScoreColumn& column : table.columns) {
    cells.header.push_back({.text = dialect.escape(column_heading(table, column))});
    for (int row = 0; const std::optional<Score>& score : column.scores)
      cells.body[row++].push_back(numerals.cell(score));
    uniform.push_back(numerals.cell(column.uniform));
  }
  if (table.columns.front().uniform && !dialect.latex) cells.footer.push_back(uniform);
  if (table.standings) cells.footer = rows_of(*table.standings, numerals);
  return cells;
}

}  // namespace ordq
