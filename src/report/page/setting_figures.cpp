// The validation error along each parameter.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "data/cell_text.hpp"
#include "report/page/parts.hpp"
#include "report/scores.hpp"

namespace ordq {
namespace {

/// One parameter of a method, or of one of its classifiers.
struct Profile {
  struct Point {
    std::string name;  ///< The value.
    double error;      ///< The least of all trials with it.
    bool won = false;
  };
  std::string name;
  const Param* param;  ///< Null for the choice of the classifier.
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

std::vector<Profile> profiles_of(const Leaderboard& board, const Entrant& entrant, const Job& job) {
  const Result& result = *board.result;
  const Record& record = result.record();
  const Method* method = find_method(record.texts("methods/algorithm")[entrant.contest.method]);
  const ColumnSource source{
      .column = {},
      .result = &result,
      .contest = board.contest,
      .measure = position_in(result.measures(), board.measure.name).value_or(0)};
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
                   .error = score->mean,
                   .won = score->bold});
      }
    };
    add_pairs("", "trials/parameters", method);
    if (!result.has_classifier(trial)) continue;
    const std::string& classifier = record.texts("trials/classifier")[trial];
    add_point(profiles, {.name = "classifier", .param = nullptr},
              {.name = classifier, .error = score->mean, .won = score->bold});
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
  if (!point.won || !value || profile.param == nullptr) return "";
  if (&point == &profile.points.front() && *value > profile.param->range.low) return "lowest";
  return &point == &profile.points.back() && *value < profile.param->range.high ? "highest" : "";
}

/// Appends a sentence to `edges` for each winner at one.
void draw_profile(const Profile& profile, Plot& plot, Names& edges) {
  Matrix points(profile.points.size(), 3);
  bool at_edge = false;
  for (int i = 0; const Profile::Point& point : profile.points) {
    points.row(i) << i, point.error, point.won ? point.error : NAN;
    ++i;
    const std::string edge = edge_of(profile, point);
    if (!edge.empty())
      edges.push_back(fmt::format("{} = {} is the {} value tried", profile.name, point.name, edge));
    at_edge = at_edge || !edge.empty();
  }
  plot.add("set title {} offset 0,-0.8 textcolor {}; set xtics rotate by 30 right {}",
           plot.text(at_edge ? profile.name + " ⚠" : profile.name), colour(at_edge ? 1 : 6),
           plot.marks(names_of(profile.points)));
  plot.add(
      "plot [-0.5:{0}] {1} using 1:2 with {2} pt 7 ps 0.5 lc {3}, {1} using 1:3 with points pt 6 "
      "ps 1.4 lw 1.5 lc {4}",
      count_of(profile.points) - 0.5, plot.data(points),
      parse_number(profile.points.front().name) ? "linespoints" : "points", colour(0), colour(1));
}

}  // namespace

void show_settings(const Leaderboard& board, Page& page) {
  constexpr int kAcross = 5;
  const Job job = board.result->job();
  for (const Entrant& entrant : board.entrants) {
    const std::vector<Profile> profiles = profiles_of(board, entrant, job);
    if (profiles.empty()) continue;
    double highest = 1e-9;
    for (const Profile& profile : profiles)
      highest =
          std::max(highest, std::ranges::max(profile.points, {}, &Profile::Point::error).error);
    const int down = (count_of(profiles) + kAcross - 1) / kAcross;
    Plot plot(900, 160 * down);
    plot.add("set multiplot layout {},{}; unset key; set tics font ',10'; set margins 6, 1, 3, 1.6",
             down, kAcross);
    plot.add("set yrange [0:{}]; set ytics {:.1g}", 1.15 * highest, highest / 2.5);
    Names edges;
    for (const Profile& profile : profiles) draw_profile(profile, plot, edges);
    plot.add("unset multiplot");
    page.figure("settings",
                fmt::format("{}: the least validation {} at each value; a ring marks the winner.{}",
                            entrant.label, board.measure.label,
                            edges.empty() ? ""
                                          : fmt::format(" ⚠ It lies at the edge of its grid: {}.",
                                                        fmt::join(edges, "; "))),
                plot);
  }
}

}  // namespace ordq
