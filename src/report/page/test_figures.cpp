// The figures on the test samples.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "numeric/simplex.hpp"
#include "report/page/parts.hpp"

namespace ordq {
namespace {

constexpr int kFigureWidth = 900;
constexpr int kLineHeight = 24;

Eigen::RowVectorXd quantiles_of(Reals values, const Reals& levels) {
  std::ranges::sort(values);
  Eigen::RowVectorXd found(levels.size());
  for (Index i = 0; const double level : levels)
    found[i++] = values[std::lround(level * (count_of(values) - 1))];
  return found;
}

/// The positions of `values` in equally large groups, from the lowest values to the highest.
std::vector<Items> rising_groups(const Reals& values, int most) {
  constexpr int kLeastMembers = 10;
  Items order = all_items(count_of(values));
  std::ranges::sort(order, {}, [&](int i) { return std::pair(values[i], i); });
  std::vector<Items> groups(std::clamp(count_of(values) / kLeastMembers, 1, most));
  for (std::size_t i = 0; i < order.size(); ++i)
    groups[i * groups.size() / order.size()].push_back(order[i]);
  return groups;
}

double mean_at(const Reals& values, const Items& positions) {
  return vector_of(values)(positions).mean();
}

/// `property` takes a repeat and a sample's true shares.
Plot errors_against(const Leaderboard& board, const std::string& name,
                    const std::function<double(int, Shares)>& property) {
  Reals values;
  board.result->for_each_sample(board.contest, [&](const Contest& contest, int sample) {
    values.push_back(property(contest.repeat, board.result->truth(contest.repeat, sample)));
  });
  const std::vector<Items> groups = rising_groups(values, 8);
  Plot plot(kFigureWidth, std::max(340, 80 + 19 * count_of(board.entrants)));
  Names lines;
  for (const Entrant& entrant : board.entrants) {
    Matrix points(groups.size(), 2);
    for (Index i = 0; const Items& group : groups)
      points.row(i++) << mean_at(values, group), mean_at(entrant.errors, group);
    lines.push_back(fmt::format("{} with linespoints {} title {}", plot.data(points),
                                line_style(count_of(lines)), plot.text(entrant.label)));
  }
  plot.add("set xlabel {}; set ylabel {}", plot.text(name),
           plot.text(fmt::format("mean {}", board.measure.label)));
  plot.add("plot [][0:*] {}", fmt::join(lines, ", "));
  return plot;
}

/// Methods x classes: the mean over the samples of what `of_sample` gives for each class.
Matrix class_means(const Leaderboard& board,
                   const std::function<Vector(const Contest&, int)>& of_sample) {
  Matrix means = Matrix::Zero(count_of(board.entrants), count_of(board.result->classes()));
  for (Index i = 0; const Entrant& entrant : board.entrants) {
    board.result->for_each_sample(entrant.contest, [&](const Contest& contest, int sample) {
      means.row(i) += of_sample(contest, sample);
    });
    means.row(i++) /= count_of(entrant.errors);
  }
  return means;
}

/// A cell for each method and class, with a colour that leaves white at `neutral`. Of very many
/// classes it keeps those furthest from that.
Plot class_map(const Leaderboard& board, const Matrix& values, double neutral, double least_reach) {
  constexpr int kMostShown = 28;
  const Vector reaches = (values.array() - neutral).abs().colwise().maxCoeff();
  Items shown = all_items(values.cols());
  std::ranges::sort(shown, {}, [&](int j) { return std::pair(-reaches[j], j); });
  shown.resize(std::min(count_of(shown), kMostShown));
  std::ranges::sort(shown);
  Matrix cells(values.rows() * count_of(shown), 3);
  Names classes;
  for (Index cell = 0; const int j : shown) {
    for (int i = 0; i < values.rows(); ++i) cells.row(cell++) << count_of(classes), i, values(i, j);
    classes.push_back(board.result->classes()[j]);
  }
  const double reach = std::max(reaches.maxCoeff(), least_reach);
  Plot plot(kFigureWidth, 120 + kLineHeight * count_of(board.entrants));
  plot.add("unset key; unset colorbox; unset border; set tics scale 0; set cbrange [{}:{}]",
           neutral - reach, neutral + reach);
  plot.add("set palette defined (-1 '#56B4E9', 0 'white', 1 '#E69F00')");
  plot.add("set xtics rotate by 30 right {}; set ytics {}; set lmargin at screen 0.2",
           plot.marks(classes), plot.marks(board.labels()));
  plot.add(
      "plot [-0.5:{0}][{1}:-0.5] {2} using 1:2:(0.5):(0.5):3 with boxxyerror lc palette, "
      "{2} using 1:2:(sprintf('%.1f', abs($3) < 0.05 ? 0 : $3)) with labels font ',{3}'",
      count_of(shown) - 0.5, count_of(board.entrants) - 0.5, plot.data(cells),
      shown.size() > 18 ? 8 : 11);
  return plot;
}

}  // namespace

void show_error_distributions(const Leaderboard& board, Page& page) {
  Matrix boxes(count_of(board.entrants), 7);
  for (int i = 0; const Entrant& entrant : board.entrants) {
    boxes.row(i) << i, quantiles_of(entrant.errors, {0.05, 0.25, 0.5, 0.75, 0.95}), entrant.mean;
    ++i;
  }
  Plot plot(kFigureWidth, 80 + kLineHeight * count_of(board.entrants));
  plot.add("unset key; set grid xtics; set xlabel {}; set ytics {}", plot.text(board.measure.label),
           plot.marks(board.labels()));
  plot.add(
      "plot [0:*][{0}:-0.7] {1} using 2:1:($6-$2):(0) with vectors nohead lc 'black', "
      "{1} using 4:1:3:5:($1-0.3):($1+0.3) with boxxyerror lc {2}, "
      "{1} using 4:($1-0.3):(0):(0.6) with vectors nohead lc 'black' lw 2, "
      "{1} using 7:1 with points pt 13 ps 0.7 lc {3}",
      count_of(board.entrants) - 0.3, plot.data(boxes), colour(5), colour(1));
  page.figure("errors",
              "The test errors. A box holds the middle half and a line 90%; the bar is the median "
              "and the diamond the mean.",
              plot);
}

void show_estimates_against_truth(const Leaderboard& board, Page& page) {
  constexpr int kAcross = 5;
  const int down = (count_of(board.entrants) + kAcross - 1) / kAcross;
  Reals truths;
  board.result->for_each_sample(board.contest, [&](const Contest& contest, int sample) {
    std::ranges::copy(board.result->truth(contest.repeat, sample), std::back_inserter(truths));
  });
  const std::vector<Items> groups = rising_groups(truths, 25);
  const double most = std::min(1.0, 1.2 * mean_at(truths, groups.back()));
  Plot plot(kFigureWidth, 190 * down);
  plot.add(
      "set multiplot layout {0},{1}; unset key; set xrange [0:{2}]; set yrange [0:{2}]; set "
      "samples "
      "2",
      down, kAcross, most);
  plot.add("set lmargin 4; set rmargin 1; set tmargin 1.6; set bmargin 2; set tics font ',10' {}",
           most > 0.6 ? 0.5 : 0.1);
  for (const Entrant& entrant : board.entrants) {
    Reals estimates;
    board.result->for_each_sample(entrant.contest, [&](const Contest& contest, int sample) {
      std::ranges::copy(board.result->estimate(contest, sample), std::back_inserter(estimates));
    });
    Matrix band(groups.size(), 4);
    for (Index i = 0; const Items& group : groups) {
      const double truth = mean_at(truths, group);  // The truths' own spread is no error.
      const Vector own = (vector_of(estimates)(group) - vector_of(truths)(group)).array() + truth;
      band.row(i++) << truth, quantiles_of({own.begin(), own.end()}, {0.05, 0.5, 0.95});
    }
    plot.add("set title {} offset 0,-0.8", plot.text(entrant.label));
    plot.add(
        "plot {0} using 1:2:4 with filledcurves lc '#BBDFF5', x lc 'black' dt 2, {0} using 1:3 "
        "with lines lw 2 lc {1}",
        plot.data(band), colour(0));
  }
  plot.add("unset multiplot");
  page.figure("estimates",
              "The estimated share, upwards, against the true one, over all classes: the median "
              "and the middle 90%. A perfect method follows the dashes.",
              plot);
}

void show_biases(const Leaderboard& board, Page& page) {
  const Result& result = *board.result;
  const Matrix biases = class_means(board, [&](const Contest& contest, int sample) -> Vector {
    return 100 * (vector_of(result.estimate(contest, sample)) -
                  vector_of(result.truth(contest.repeat, sample)));
  });
  page.figure(
      "bias",
      "The bias for each class: the mean estimate less the true share, in percentage points.",
      class_map(board, biases, 0, 1));
}

void show_errors_against_shift(const Leaderboard& board, Page& page) {
  const Result& result = *board.result;
  const bool known = result.record().has("training/shares");
  const Matrix origins = known ? result.record().matrix("training/shares")
                               : Matrix(uniform_shares(count_of(result.classes()))
                                            .transpose()
                                            .replicate(result.repeats(), 1));
  const auto shift = [&](int repeat, Shares truth) {
    return (vector_of(truth) - origins.row(repeat).transpose()).lpNorm<1>() / 2;
  };
  page.figure("shift",
              fmt::format("The error against the shift: the part of a sample that would have to "
                          "change its class to give {}.",
                          known ? "the shares of training"
                                : "equal shares, as the result lacks those of training"),
              errors_against(board, "shift", shift));
}

void show_errors_against_smoothness(const Leaderboard& board, Page& page) {
  if (board.result->record().integer("study/ordered") == 0 || board.result->classes().size() < 3)
    return;
  page.figure("smoothness",
              "The error against the true shares' smoothness, half the sum of their squared second "
              "differences.",
              errors_against(board, "smoothness (lower is smoother)",
                             [](int, Shares truth) { return smoothness(vector_of(truth)); }));
}

void show_coverage(const Leaderboard& board, Page& page) {
  const Result& result = *board.result;
  Leaderboard bounded = board;
  std::erase_if(bounded.entrants,
                [&](const Entrant& entrant) { return !result.intervals(entrant.contest, 0); });
  if (bounded.entrants.empty()) return;
  const Matrix coverages = class_means(bounded, [&](const Contest& contest, int sample) -> Vector {
    const auto [low, high] =
        result.intervals(contest, sample).value_or(std::pair<Shares, Shares>());
    const Eigen::ArrayXd truth = vector_of(result.truth(contest.repeat, sample));
    return 100 *
           (vector_of(low).array() <= truth && truth <= vector_of(high).array()).cast<double>();
  });
  page.figure("coverage", "How often, in percent, the 95% intervals hold each class's true share.",
              class_map(bounded, coverages, 95, 10));
}

}  // namespace ordq
