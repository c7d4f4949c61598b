// Which differences are more than chance: within one result, and across several.

#include <algorithm>
#include <cmath>

#include "measure/many_tests.hpp"
#include "measure/statistics.hpp"
#include "report/page/parts.hpp"

namespace ordq {
namespace {

Plot rank_diagram(const Names& labels, const Vector& ranks, double critical) {
  const int count = count_of(labels);
  Items order = all_items(count);
  std::ranges::sort(order, {}, [&](int i) { return std::pair(ranks[i], i); });
  const Vector sorted = ranks(order);
  Plot plot(900, 110 + 24 * count);
  Names rows;
  Matrix points(count, 2);
  // A bar spans each largest group of methods whose ranks lie within the critical difference.
  for (int first = 0, covered = 0, bars = 0; first < count; ++first) {
    rows.push_back(labels[order[first]]);
    points.row(first) << sorted[first], first;
    const int last = static_cast<int>((sorted.array() <= sorted[first] + critical).count()) - 1;
    if (last <= std::max(first, covered)) continue;
    covered = last;
    plot.add("set arrow from graph {0}, first {1} to graph {0}, first {2} nohead lw 4 lc 'black'",
             1.015 + 0.015 * bars++, first - 0.2, last + 0.2);
  }
  plot.add("set arrow from 1,-1 to {},-1 heads size screen 0.005,90 lw 2 lc {}", 1 + critical,
           colour(1));
  plot.add("set label {} at 1,-1.7 textcolor {}",
           plot.text(fmt::format("critical difference {:.2f}", critical)), colour(1));
  plot.add(
      "unset key; set grid ytics; set rmargin at screen 0.85; set xlabel 'mean rank (lower is "
      "better)'; set ytics {}",
      plot.marks(rows));
  plot.add("plot [0.8:{}][{}:-2.4] {} with points pt 7 lc {}",
           std::max<double>(count, 1 + critical) + 0.2, count - 0.4, plot.data(points), colour(0));
  return plot;
}

void show_ranks(const std::vector<const Leaderboard*>& boards, Page& page) {
  Names shared = boards.front()->labels();
  for (const Leaderboard* board : boards)
    std::erase_if(shared, [own = board->labels()](const std::string& label) {
      return !position_in(own, label);
    });
  if (shared.size() < 2) return;
  Matrix errors(boards.size(), shared.size());
  for (Index i = 0; i < errors.rows(); ++i) {
    for (Index j = 0; j < errors.cols(); ++j)
      errors(i, j) = std::ranges::find(boards[i]->entrants, shared[j], &Entrant::label)->mean;
  }
  page.figure("ranks",
              fmt::format("Mean ranks by {} under {}, over {}. A bar joins methods that Nemenyi's "
                          "test at 5% cannot tell apart; with few data sets, that is most.",
                          boards.front()->measure.label, boards.front()->protocol,
                          counted(count_of(boards), "data set")),
              rank_diagram(shared, mean_ranks(errors),
                           critical_difference(count_of(shared), count_of(boards))));
}

}  // namespace

void show_pairwise_tests(const Leaderboard& board, Page& page) {
  const int count = count_of(board.entrants);
  if (count < 2) return;
  Page::Cells rows(1, {{.text = ""}});
  for (int a = 0; a + 1 < count; ++a) {
    rows.front().push_back({.text = board.entrants[a + 1].label});
    rows.push_back({{.text = board.entrants[a].label}});
    rows.back().resize(a + 1);
    for (int b = a + 1; b < count; ++b) {
      const double p = board.p_values(a, b);
      rows.back().push_back({.text = p < 1e-3 ? "<.001" : fmt::format("{:.3f}", p),
                             .marked = p >= kSignificanceLevel});
    }
  }
  page.table(fmt::format("Wilcoxon's p for each pair, with Holm's correction for all pairs. A row "
                         "has a lower mean than its columns. Marked pairs do not differ at {}.",
                         kSignificanceLevel),
             rows);
}

void show_critical_differences(const std::vector<Leaderboard>& boards, Page& page) {
  std::map<std::pair<std::string, std::string_view>, std::vector<const Leaderboard*>> alike;
  const auto data_of = [](const Leaderboard* board) {
    return board->result->record().text("study/data_hash");
  };
  for (const Leaderboard& board : boards) {
    std::vector<const Leaderboard*>& own = alike[{board.protocol, board.measure.name}];
    // Two studies of the same data are no independent evidence.
    if (std::ranges::count(own, data_of(&board), data_of) == 0) own.push_back(&board);
  }
  std::erase_if(alike, [](const auto& entry) { return entry.second.size() < 2; });
  if (!alike.empty()) page.section("Across data sets");
  for (const auto& [kind, own] : alike) show_ranks(own, page);
}

}  // namespace ordq
