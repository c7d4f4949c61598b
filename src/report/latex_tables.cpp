#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/escape.hpp"
#include "report/tables.hpp"
#include "report/wording.hpp"

namespace ordq {
namespace {

/// Two lines, as in the paper: the data sets, and under each its protocols.
std::string header_of(const Comparison& table) {
  if (table.kind == RowKind::kDatasets) {
    std::string methods = row_heading(table);
    for (const ScoreColumn& column : table.columns) methods += " & " + latex_text(column.heading);
    return fmt::format("    {} \\\\\n", methods);
  }
  std::string datasets = row_heading(table) + (table.settings.empty() ? "" : " & setting");
  std::string protocols = table.settings.empty() ? "" : " &";
  for (auto first = table.columns.begin(), end = first; first != table.columns.end(); first = end) {
    end = std::find_if(first, table.columns.end(),
                       [&](const ScoreColumn& column) { return column.dataset != first->dataset; });
    datasets += fmt::format(R"( & \multicolumn{{{}}}{{c}}{{\textsc{{{}}}}})", end - first,
                            latex_text(first->dataset));
  }
  for (const ScoreColumn& column : table.columns)
    protocols += " & " + latex_text(column_label(table, column));
  return fmt::format("    {} \\\\\n   {} \\\\\n", datasets, protocols);
}

std::string body_of(const Comparison& table) {
  std::string text;
  for (std::size_t row = 0; row < table.labels.size(); ++row) {
    text += "    " + latex_text(table.labels[row]);
    if (!table.settings.empty()) text += " & " + latex_text(table.settings[row]);
    for (const ScoreColumn& column : table.columns) {
      const std::optional<Score>& score = column.scores[row];
      const std::string figures = score ? score_text(*score, true) : "--";
      text += score && score->bold ? fmt::format(R"( & \textbf{{{}}})", figures) : " & " + figures;
    }
    text += " \\\\\n";
  }
  return text;
}

}  // namespace

std::string latex_tables(const std::vector<Comparison>& tables) {
  std::string text;
  for (const Comparison& table : tables) {
    text += fmt::format(
        R"(\begin{{table}}[ht]
  \providecommand{{\toprule}}{{\hline}}\providecommand{{\midrule}}{{\hline}}\providecommand{{\bottomrule}}{{\hline}}
  \caption{{{}. {}}}
  \centering\small\medskip
  \begin{{tabular}}{{l{}}}
    \toprule
{}    \midrule
{}    \bottomrule
  \end{{tabular}}
\end{{table}}
)",
        latex_text(title_of(table)), fmt::join(footnotes_of(table, "Boldface", true), "\n    "),
        (table.settings.empty() ? "" : "l") + std::string(table.columns.size(), 'c'),
        header_of(table), body_of(table));
  }
  return text;
}

std::string latex_document(const std::vector<Comparison>& tables) {
  constexpr std::size_t kColumnsOnUprightPage = 4;
  const bool wide = !tables.empty() && tables.front().columns.size() > kColumnsOnUprightPage;
  return fmt::format(R"(\documentclass{{article}}
\usepackage[margin=15mm{}]{{geometry}}
\usepackage{{booktabs}}
\begin{{document}}
{}\end{{document}}
)",
                     wide ? ",landscape" : "", latex_tables(tables));
}

}  // namespace ordq
