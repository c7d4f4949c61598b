// The validation error along each parameter.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/page/parts.hpp"
#include "report/scores.hpp"
#include "table/cell_text.hpp"

namespace ordq {
namespace {

/// One parameter of a method, or of one of its classifiers.
struct Profile {
  struct Point {
    std::string name;  ///< The value.
    double error;      ///< The least loss of all trials with it.
    bool won = false;
  };
  std::string name;
  const Param* param;  ///< Null for the choice of the classifier, and for a plug-in.
  std::vector<Point> points{};
};

void add_point(std::vector<Profile>& profiles, const Profile& empty, const Profile::Point& point) {
  auto profile = std::ranges::find(profiles, empty.name, &Profile::name);
  if (profile == profiles.end()) profile = profiles.insert(profile, empty);
  auto known = std::ranges::find(profile->points, point.name, &Profile::Point::name);
  if (known == profile->points.end()) known = profile->points.insert(known, point);
  known->error = std::min(known->error, point.error);
  known->won = known->won || point.won;
}

/// The board's, if validation recorded it; otherwise the one that chose its winners.
const Measure& validated_measure(const Leaderboard& board) {
  if (position_in(board.result->measures(), board.measure.name)) return board.measure;
  return measure_named(board.result->selection_measures()[board.contest.selection]);
}

std::vector<Profile> profiles_of(const Leaderboard& board, const Entrant& entrant, const Job& job) {
  const Result& result = *board.result;
  const Record& record = result.record();
  const Method* method = find_method(record.texts("methods/algorithm")[entrant.contest.method]);
  const Measure& measure = validated_measure(board);
  const ColumnSource source{
      .column = {.measure = measure}, .result = &result, .contest = board.contest};
  // Those that a method brings are single settings, and no grid.
  const MethodGrid* grid = find_named(job.methods, result.methods()[entrant.contest.method]);
  const bool has_own_classifiers = grid != nullptr && grid->classifiers.empty();
  std::vector<Profile> profiles;
  for (int trial = 0; trial < count_of(record.texts("trials/method")); ++trial) {
    if (record.texts("trials/method")[trial] != result.methods()[entrant.contest.method]) continue;
    const std::optional<Score> score = score_of_trial(source, trial);
    if (!score) continue;
    const auto add_pairs = [&](const std::string& owner, const char* path, const auto* described) {
      for (const std::string& pair : words_of(record.texts(path)[trial])) {
        const std::string key = pair.substr(0, pair.find('='));
        add_point(profiles,
                  {.name = owner + key,
                   .param = described != nullptr ? find_named(described->params, key) : nullptr},
                  {.name = pair.substr(std::min(key.size() + 1, pair.size())),
                   .error = measure.loss(score->mean),
                   .won = score->bold});
      }
    };
    add_pairs("", "trials/parameters", method);
    if (!result.has_classifier(trial)) continue;
    const std::string& classifier = record.texts("trials/classifier")[trial];
    add_point(profiles, {.name = "classifier", .param = nullptr},
              {.name = classifier, .error = measure.loss(score->mean), .won = score->bold});
    if (!has_own_classifiers)
      add_pairs(classifier + ": ", "trials/classifier_parameters",
                find_named(all_classifiers(), classifier));
  }
  std::erase_if(profiles, [](const Profile& profile) { return profile.points.size() < 2; });
  for (Profile& profile : profiles) {
    std::ranges::sort(profile.points, {}, [](const Profile::Point& point) {
      return std::pair(parse_number(point.name), point.name);
    });
  }
  return profiles;
}

/// "lowest" or "highest" if a winner has that value and the parameter could go further.
std::string edge_of(const Profile& profile, const Profile::Point& point) {
  const std::optional<double> value = parse_number(point.name);
  if (!point.won || !value) return "";
  const Range range = profile.param != nullptr ? profile.param->range : kNonNegative;
  if (&point == &profile.points.front() && *value > range.low) return "lowest";
  return &point == &profile.points.back() && *value < range.high ? "highest" : "";
}

/// Appends a sentence to `edges` for each winner at one.
void draw_profile(const Profile& profile, const figure::Scale& y, const figure::Box& box,
                  figure::Figure& drawing, Names& edges) {
  const std::size_t earlier = edges.size();
  figure::Points points;
  for (const Profile::Point& point : profile.points) {
    points.push_back({1.0 * count_of(points), point.error});
    const std::string edge = edge_of(profile, point);
    if (!edge.empty())
      edges.push_back(fmt::format("{} = {} is the {} value tried", profile.name, point.name, edge));
  }
  figure::Panel panel(drawing, box, figure::category_scale(profile.name, names_of(profile.points)),
                      y, edges.size() > earlier ? "at the edge" : " ", figure::kVermilion);
  if (parse_number(profile.points.front().name)) panel.line(points, figure::pen_of_series(0));
  for (int i = 0; const figure::Point point : points) {
    panel.marker(point, 0);
    if (profile.points[i++].won) panel.ring(point, figure::kVermilion);
  }
}

}  // namespace

void show_settings(const Leaderboard& board, Page& page) {
  constexpr int kAcross = 4;
  constexpr double kWidth = kFigureWidth / kAcross;
  const Job job = board.result->job();
  const Measure& measure = validated_measure(board);
  const std::string loss = fmt::format("{}{}", measure.is_score ? "1 - " : "", measure.label);
  for (const Entrant& entrant : board.entrants) {
    const std::vector<Profile> profiles = profiles_of(board, entrant, job);
    if (profiles.empty()) continue;
    double highest = 1e-9;
    double height = 0;
    for (const Profile& profile : profiles) {
      highest =
          std::max(highest, std::ranges::max(profile.points, {}, &Profile::Point::error).error);
      height = std::max(height, 170 + figure::widest(names_of(profile.points)) / 2);
    }
    const int down = (count_of(profiles) + kAcross - 1) / kAcross;
    figure::Figure drawing{.width = kWidth * std::min(kAcross, count_of(profiles)),
                           .height = height * down};
    Names edges;
    for (int number = 0; const Profile& profile : profiles)
      draw_profile(profile, figure::linear_scale(loss, 0, highest, 4),
                   figure::cell_of_grid(number++, kAcross, kWidth, height), drawing, edges);
    page.figure(board.topics("settings of " + entrant.label),
                fmt::format("{}: the least validation {} at each value; a ring marks the winner.{}",
                            entrant.label, loss,
                            edges.empty() ? ""
                                          : fmt::format(" ⚠ It lies at the edge of its grid: {}.",
                                                        fmt::join(edges, "; "))),
                std::move(drawing));
  }
}

}  // namespace ordq
