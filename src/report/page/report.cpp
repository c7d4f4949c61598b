#include "report/page/report.hpp"

#include <fmt/ranges.h>

#include "measure/statistics.hpp"
#include "report/cells.hpp"
#include "report/page/parts.hpp"
#include "report/scores.hpp"

namespace ordq {
namespace {

std::string comparison_in(const Leaderboard& board) {
  const Entrant& best = board.entrants.front();
  const bool tie = board.entrants.size() > 1 && board.entrants[1].mean == best.mean;
  const std::string start = fmt::format("{} {}, with a mean {} of {:#.3g}", best.label,
                                        tie ? "ties" : "wins", board.measure.label, best.mean);
  if (board.entrants.size() == 1) return start + ", and has no rival.";
  Names alike;
  for (int other = 1; other < count_of(board.entrants); ++other) {
    if (board.p_values(0, other) >= kSignificanceLevel)
      alike.push_back(board.entrants[other].label);
  }
  return fmt::format(
      "{} against {:#.3g} for {}. {}", start, board.entrants[1].mean, board.entrants[1].label,
      alike.empty()
          ? "It is significantly better than every other method."
          : fmt::format("It is not significantly better than {}.", fmt::join(alike, ", ")));
}

std::string verdict_of_board(const Leaderboard& board) {
  std::string verdict =
      fmt::format("{}: {}", board.title(),
                  board.entrants.empty() ? "no method has a result." : comparison_in(board));
  if (!board.absent.empty())
    verdict += fmt::format(" Left out, as they failed or could not run: {}.",
                           fmt::join(board.absent, ", "));
  return verdict;
}

void show_table(const Comparison& table, Page& page) {
  page.heading(title_of(table));
  page.table(fmt::format("{}", fmt::join(footnotes_of(table, {}), " ")), cells_of(table, {}).all());
}

void show_leaderboard(const Leaderboard& whole, Page& page) {
  const Leaderboard board = leaders_of(whole);
  page.section(board.title());
  if (board.entrants.size() < whole.entrants.size())
    page.paragraph(fmt::format("These are the best {} of {} methods.", board.entrants.size(),
                               whole.entrants.size()));
  page.heading("Errors");
  show_error_distributions(board, page);
  show_pairwise_tests(board, page);
  page.heading("Where they arise");
  for (const auto show : {show_estimates_against_truth, show_biases, show_errors_against_shift,
                          show_errors_against_smoothness, show_coverage})
    show(board, page);
  page.heading("Settings");
  const Names settings = short_settings(*board.result);
  Names chosen;
  for (const Entrant& entrant : board.entrants) {
    const std::string& setting = settings[board.result->winner(entrant.contest)];
    chosen.push_back(entrant.label + ": " + (setting.empty() ? "its only setting" : setting));
  }
  if (board.result->repeats() > 1) page.paragraph("The winners of the first repeat:");
  page.list(chosen);
  show_settings(board, page);
}

void show_failures(const std::vector<Result>& results, Page& page) {
  constexpr int kMostListed = 200;
  Names failures;
  for (const Result& result : results) {
    for (const std::string& failure : result.failures())
      failures.push_back(fmt::format("{}, {}", result.name(), failure));
  }
  page.section("Failed trials");
  if (failures.empty()) return page.paragraph("No trial failed.");
  page.paragraph(counted(count_of(failures), "trial") +
                 " failed, and could not win. `ordq status` lists them all.");
  failures.resize(std::min(count_of(failures), kMostListed));
  page.list(failures);
}

}  // namespace

Page report_on(const std::vector<Result>& results, const std::string& measure) {
  const Choice choice{.measures = measure.empty() ? Names{} : Names{measure}};
  const std::vector<Comparison> tables = compare_all(results, choice, usual_rows(results));
  Names names;
  std::vector<Leaderboard> boards;
  for (const Result& result : results) {
    if (!position_in(names, result.sweep().dataset)) names.push_back(result.sweep().dataset);
    std::ranges::move(leaderboards_of(result, measure), std::back_inserter(boards));
  }
  Page page(fmt::format("Quantification on {}", fmt::join(names, ", ")));
  page.section("The answer");
  page.list(column_of<Names>(boards, verdict_of_board));
  page.paragraph(
      fmt::format("Significant means p < {} in Wilcoxon's paired test with Holm's correction. With "
                  "repeats, it takes their means as its units. Without, it holds "
                  "the split of the data fixed, so another split may have another winner.",
                  kSignificanceLevel));
  page.section("Tables");
  for (const Comparison& table : tables) show_table(table, page);
  std::erase_if(boards, [](const Leaderboard& board) { return board.entrants.empty(); });
  if (results.size() > 1) {
    show_critical_differences(usual_rows(results) == RowKind::kDatasets
                                  ? tables
                                  : compare_all(results, choice, RowKind::kDatasets),
                              page);
    show_curves(boards, page);
  }
  for (const Leaderboard& board : boards) show_leaderboard(board, page);
  show_failures(results, page);
  return page;
}

}  // namespace ordq
