#pragma once

// The parts of a report. Each adds its figures, with their captions, to the page.

#include "figure/panel.hpp"
#include "report/page/leaderboard.hpp"
#include "report/page/page.hpp"

namespace ordq {

inline constexpr double kFigureWidth = 900;

/// A line for each method, beside a legend. The values of `lines` are those of the measure.
figure::Figure error_lines(const figure::Scale& x, const Measure& measure, const Names& methods,
                           const std::vector<figure::Points>& lines);

void show_error_distributions(const Leaderboard& board, Page& page);
void show_estimates_against_truth(const Leaderboard& board, Page& page);
void show_biases(const Leaderboard& board, Page& page);
void show_errors_against_shift(const Leaderboard& board, Page& page);
/// Only for ordered classes.
void show_errors_against_smoothness(const Leaderboard& board, Page& page);
/// Only where a method gives intervals.
void show_coverage(const Leaderboard& board, Page& page);

/// The validation error along each parameter that varies, and the winners at the edge of a grid.
void show_settings(const Leaderboard& board, Page& page);

void show_pairwise_tests(const Leaderboard& board, Page& page);
/// A diagram for each table by data set that has standings.
void show_critical_differences(const std::vector<Comparison>& tables, Page& page);
/// The error against each sample size, training size or noise level that a job lists.
void show_curves(const std::vector<Leaderboard>& boards, Page& page);

}  // namespace ordq
