#include "classify/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "classify/features.hpp"
#include "numeric/newton.hpp"

namespace ordq {
namespace {

double sigmoid(double z) { return 1 / (1 + std::exp(-z)); }

/// Cross-entropy of sigmoid(x_0 score + x_1) against Platt's softened targets.
class PlattLoss final : public ConvexObjective {
 public:
  explicit PlattLoss(const std::vector<ScoredEvent>& events) : events_(events) {
    const auto positives =
        static_cast<double>(std::ranges::count_if(events, &ScoredEvent::happened));
    high_ = (positives + 1) / (positives + 2);
    low_ = 1 / (count_of(events) - positives + 2);
  }

  [[nodiscard]] double value(const Vector& x) const override {
    double sum = 0;
    for (const auto& [score, happened] : events_) {
      const double z = x[0] * score + x[1];
      sum += std::max(z, 0.0) + std::log1p(std::exp(-std::abs(z))) - target(happened) * z;
    }
    return sum;
  }

  void differentiate(const Vector& x, Vector& gradient, Matrix& hessian) const override {
    Eigen::Vector2d slope = Eigen::Vector2d::Zero();
    Eigen::Matrix2d curvature = Eigen::Matrix2d::Zero();
    for (const auto& [score, happened] : events_) {
      const Eigen::Vector2d row(score, 1);
      const double chance = sigmoid(x[0] * score + x[1]);
      slope += (chance - target(happened)) * row;
      curvature += chance * (1 - chance) * row * row.transpose();
    }
    gradient = slope;
    hessian = curvature;
  }

 private:
  [[nodiscard]] double target(bool happened) const { return happened ? high_ : low_; }

  const std::vector<ScoredEvent>& events_;
  double high_;
  double low_;
};

Record fit_sigmoid(const std::vector<ScoredEvent>& events) {
  const Vector line = minimise_newton(PlattLoss(events), Domain::kAll, Vector::Zero(2)).x;
  Record state;
  state.set("line", Reals{line[0], line[1]});
  return state;
}

struct Pool {
  double first, last, hits, count;
};

/// In the order of their scores, of which a tree has few.
std::vector<Pool> pools_of_equal_scores(const std::vector<ScoredEvent>& events) {
  Reals scores(events.size());
  std::ranges::transform(events, scores.begin(), &ScoredEvent::score);
  if (std::ranges::any_of(scores, [](double score) { return std::isnan(score); }))
    throw std::runtime_error("the classifier's scores are not numbers");
  const Ranking ranked = rank_values(scores);
  std::vector<Pool> pools;
  pools.reserve(ranked.distinct.size());
  for (const double score : ranked.distinct)
    pools.push_back({.first = score, .last = score, .hits = 0, .count = 0});
  for (std::size_t i = 0; i < events.size(); ++i) {
    pools[ranked.ranks[i]].hits += events[i].happened ? 1 : 0;
    ++pools[ranked.ranks[i]].count;
  }
  return pools;
}

/// Pools adjacent violators. Within a pool the map is level, so its two ends describe it.
Record fit_isotonic(const std::vector<ScoredEvent>& events) {
  std::vector<Pool> pools;
  for (Pool pool : pools_of_equal_scores(events)) {
    while (!pools.empty() && pools.back().hits * pool.count >= pool.hits * pools.back().count) {
      pool.first = pools.back().first;
      pool.hits += pools.back().hits;
      pool.count += pools.back().count;
      pools.pop_back();
    }
    pools.push_back(pool);
  }
  Reals scores;
  Reals chances;
  for (const Pool& pool : pools) {
    scores.push_back(pool.first);
    if (pool.last > pool.first) scores.push_back(pool.last);
    chances.resize(scores.size(), pool.hits / pool.count);
  }
  Record state;
  state.set("scores", std::move(scores));
  state.set("chances", std::move(chances));
  return state;
}

}  // namespace

ParamTable calibration_params(const std::string& method, int folds) {
  Param calibration = choice_param("calibration", {"none", "sigmoid", "isotonic"},
                                   "map from scores to probabilities, fitted on held-out folds");
  calibration.default_value = method;
  return {calibration, integer_param("calibration_folds", folds, {.low = 2, .high = 100},
                                     "folds whose calibrated posteriors are averaged")};
}

Record fit_calibration(const std::string& method, const std::vector<ScoredEvent>& events) {
  return method == "sigmoid" ? fit_sigmoid(events) : fit_isotonic(events);
}

CalibrationMap restore_calibration(const Record& state) {
  if (state.has("line")) {
    return
        [line = state.reals("line")](double score) { return sigmoid(line[0] * score + line[1]); };
  }
  return [scores = state.reals("scores"), chances = state.reals("chances")](double score) {
    const auto above = std::ranges::upper_bound(scores, score) - scores.begin();
    if (above == 0) return chances.front();
    if (above == std::ssize(scores)) return chances.back();
    const double along = (score - scores[above - 1]) / (scores[above] - scores[above - 1]);
    return chances[above - 1] + along * (chances[above] - chances[above - 1]);
  };
}

}  // namespace ordq
