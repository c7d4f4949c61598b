// The figures on the test samples.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "numeric/simplex.hpp"
#include "report/page/parts.hpp"

namespace ordq {
namespace {

constexpr double kLineHeight = 24;
constexpr int kMostClassesShown = 28;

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
figure::Figure errors_against(const Leaderboard& board, const std::string& name,
                              const std::function<double(int, Shares)>& property) {
  Reals values;
  board.result->for_each_sample(board.contest, [&](const Contest& contest, int sample) {
    values.push_back(property(contest.repeat, board.result->truth(contest.repeat, sample)));
  });
  const std::vector<Items> groups = rising_groups(values, 8);
  std::vector<figure::Points> lines;
  lines.reserve(board.entrants.size());
  for (const Entrant& entrant : board.entrants) {
    lines.push_back(column_of<figure::Points>(groups, [&](const Items& group) {
      return figure::Point{mean_at(values, group), mean_at(entrant.errors.all, group)};
    }));
  }
  return error_lines(figure::linear_scale(name, 0, lines.front().back().x), board.measure,
                     board.labels(), lines);
}

/// Methods x classes: the mean over the samples of what `of_sample` gives for each class.
Matrix class_means(const Leaderboard& board,
                   const std::function<Vector(const Contest&, int)>& of_sample) {
  Matrix means = Matrix::Zero(count_of(board.entrants), count_of(board.result->classes()));
  for (Index i = 0; const Entrant& entrant : board.entrants) {
    board.result->for_each_sample(entrant.contest, [&](const Contest& contest, int sample) {
      means.row(i) += of_sample(contest, sample);
    });
    means.row(i++) /= count_of(entrant.errors.all);
  }
  return means;
}

/// All classes, or of very many those with the largest values, in their order.
Items most_striking(const Vector& values) {
  Items shown = all_items(values.size());
  std::ranges::sort(shown, {}, [&](int j) { return std::pair(-values[j], j); });
  shown.resize(std::min(count_of(shown), kMostClassesShown));
  std::ranges::sort(shown);
  return shown;
}

/// A cell for each method and class, with a colour that leaves white at `neutral`.
figure::Figure class_map(const Leaderboard& board, const Matrix& values, double neutral,
                         double least_reach) {
  const Vector reaches = (values.array() - neutral).abs().colwise().maxCoeff();
  const Items shown = most_striking(reaches);
  const auto classes = column_of<Names>(shown, [&](int j) { return board.result->classes()[j]; });
  const double reach = std::max(reaches.maxCoeff(), least_reach);
  figure::Figure drawing{
      .width = std::min(kFigureWidth, 260.0 + 60 * count_of(shown)),
      .height = 60 + figure::widest(classes) / 2 + kLineHeight * count_of(board.entrants)};
  figure::Panel panel(drawing, {0, 0, drawing.width, drawing.height},
                      figure::category_scale("class", classes),
                      figure::downward_scale("method", board.labels()));
  for (double x = 0; const int j : shown) {
    for (double y = 0; const double value : values.col(j)) {
      panel.rectangle({x - 0.5, y - 0.5}, {x + 0.5, y + 0.5},
                      value < neutral ? figure::kSkyBlue : figure::kOrange,
                      std::abs(value - neutral) / reach);
      panel.text({x, y++}, fmt::format("{:.1f}", std::abs(value) < 0.05 ? 0 : value),
                 shown.size() > 18 ? 8 : 11);
    }
    ++x;
  }
  return drawing;
}

/// The true shares of the board's samples, or one method's estimates: a row for each sample.
Matrix shares_in(const Leaderboard& board, const Entrant* entrant) {
  const Result& result = *board.result;
  Matrix shares(count_of(board.entrants.front().errors.all), count_of(result.classes()));
  Index row = 0;
  result.for_each_sample(entrant != nullptr ? entrant->contest : board.contest,
                         [&](const Contest& contest, int sample) {
                           shares.row(row++) =
                               vector_of(entrant != nullptr ? result.estimate(contest, sample)
                                                            : result.truth(contest.repeat, sample));
                         });
  return shares;
}

/// `estimates` has those of each method, the best first.
void draw_diagonal(const Matrix& truths, const std::vector<Matrix>& estimates, int label,
                   const std::string& title, const figure::Box& box, figure::Figure& drawing) {
  const auto column = [&](const Matrix& shares) {
    return Reals(shares.col(label).begin(), shares.col(label).end());
  };
  const Reals truth = column(truths);
  const auto estimated = column_of<std::vector<Reals>>(estimates, column);
  std::vector<figure::Points> lines(estimates.size());
  figure::Points lower;
  figure::Points upper;
  double most = 0;
  for (const Items& group : rising_groups(truth, 12)) {
    const double centre = mean_at(truth, group);
    for (int method = 0; const Reals& own : estimated)
      most = std::max({most, centre,
                       lines[method++].emplace_back(figure::Point{centre, mean_at(own, group)}).y});
    // The truths' own spread is no error.
    const auto moved = column_of<Reals>(
        group, [&](int sample) { return estimated.front()[sample] - truth[sample] + centre; });
    const Eigen::RowVectorXd ends = quantiles_of(moved, {0.05, 0.95});
    lower.push_back({centre, ends[0]});
    upper.push_back({centre, ends[1]});
  }
  const figure::Scale x = figure::linear_scale("true share", 0, most, 4);
  figure::Panel panel(drawing, box, x, figure::linear_scale("estimated share", 0, most, 4), title);
  panel.band(lower, upper, figure::kBlue, 0.18);
  panel.line({{0, 0}, {x.high, x.high}}, figure::dashed_pen());
  for (int method = count_of(lines) - 1; method >= 0; --method) {
    panel.line(lines[method], figure::pen_of_series(method));
    panel.marker(lines[method].back(), method);
  }
}

}  // namespace

void show_error_distributions(const Leaderboard& board, Page& page) {
  Matrix boxes(count_of(board.entrants), 6);
  for (int i = 0; const Entrant& entrant : board.entrants)
    boxes.row(i++) << quantiles_of(entrant.errors.all, {0.05, 0.25, 0.5, 0.75, 0.95}), entrant.mean;
  figure::Scale x =
      figure::linear_scale(std::string(board.measure.label),
                           board.measure.is_score ? boxes.minCoeff() : 0, boxes.maxCoeff());
  x.grid = true;
  figure::Figure drawing{.width = 0.75 * kFigureWidth,
                         .height = 60 + kLineHeight * count_of(board.entrants)};
  figure::Panel panel(drawing, {0, 0, drawing.width, drawing.height}, x,
                      figure::downward_scale("method", board.labels()));
  for (double y = 0; const auto box : boxes.rowwise()) {
    panel.line({{box[0], y}, {box[4], y}});
    panel.rectangle({box[1], y - 0.3}, {box[3], y + 0.3}, figure::kSkyBlue);
    panel.line({{box[2], y - 0.3}, {box[2], y + 0.3}}, {.width = 2});
    panel.marker({box[5], y++}, 1);
  }
  page.figure(board.topics("errors"),
              "The test errors. A box holds the middle half and a line 90%; the bar is the median "
              "and the diamond the mean.",
              std::move(drawing));
}

void show_estimates_against_truth(const Leaderboard& board, Page& page) {
  constexpr double kSide = 220;
  const Matrix truths = shares_in(board, nullptr);
  const auto estimates = column_of<std::vector<Matrix>>(
      board.entrants, [&](const Entrant& entrant) { return shares_in(board, &entrant); });
  const Items shown = most_striking((estimates.front() - truths).cwiseAbs().colwise().mean());
  const int across = std::min(count_of(shown), shown.size() > 9 ? 4 : 3);
  const int down = (count_of(shown) + across - 1) / across;
  figure::Figure drawing{
      .width = kSide * across + 40 + figure::widest(board.labels()),
      .height = std::max(kSide * down, figure::legend_height(count_of(estimates)))};
  add_legend(drawing, board.labels());
  for (int number = 0; const int label : shown)
    draw_diagonal(truths, estimates, label, "class " + board.result->classes()[label],
                  figure::cell_of_grid(number++, across, kSide, kSide), drawing);
  page.figure(board.topics("diagonal"),
              fmt::format("The mean estimate against the true share, for each class. A perfect "
                          "method follows the dashes. The band holds 90% of the estimates of {}.",
                          board.entrants.front().label),
              std::move(drawing));
}

void show_biases(const Leaderboard& board, Page& page) {
  const Result& result = *board.result;
  const Matrix biases = class_means(board, [&](const Contest& contest, int sample) -> Vector {
    return 100 * (vector_of(result.estimate(contest, sample)) -
                  vector_of(result.truth(contest.repeat, sample)));
  });
  page.figure(
      board.topics("bias"),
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
  page.figure(board.topics("shift"),
              fmt::format("The error against the shift: the part of a sample that would have to "
                          "change its class to give {}.",
                          known ? "the shares of training"
                                : "equal shares, as the result lacks those of training"),
              errors_against(board, "shift", shift));
}

void show_errors_against_smoothness(const Leaderboard& board, Page& page) {
  if (board.result->record().integer("study/ordered") == 0 || board.result->classes().size() < 3)
    return;
  page.figure(board.topics("smoothness"),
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
  page.figure(board.topics("coverage"),
              "How often, in percent, the 95% intervals hold each class's true share.",
              class_map(bounded, coverages, 95, 10));
}

}  // namespace ordq
