#include "infer/joint/local_level.hpp"

#include <Eigen/LU>
#include <cmath>

namespace ordq {
namespace {

struct Level {
  Pair mean;
  PairCovariance covariance;
};

/// Takes in one step, and returns its log likelihood.
double filter(Level& level, const LevelPrior& prior, const LevelStep& step) {
  if (step.gap) {
    level.covariance += *step.gap * prior.wander;
  } else {
    level = {.mean = prior.start, .covariance = prior.start_covariance};
  }
  const PairCovariance total = level.covariance + step.noise;
  const PairCovariance precision = total.inverse();
  const Pair surprise = step.observed - level.mean;
  const PairCovariance gain = level.covariance * precision;
  level.mean += gain * surprise;
  const PairCovariance left = gain * step.noise;
  level.covariance = (left + left.transpose()) / 2;
  return -(surprise.dot(precision * surprise) + std::log(total.determinant())) / 2;
}

/// Cholesky's, with a diagonal of at least `least`.
PairCovariance lower_root(const PairCovariance& covariance, double least) {
  const double first = std::sqrt(std::max(covariance(0, 0), least * least));
  const double below = covariance(1, 0) / first;
  return PairCovariance{
      {first, 0}, {below, std::sqrt(std::max(covariance(1, 1) - below * below, least * least))}};
}

}  // namespace

double log_likelihood(const LevelPrior& prior, const std::vector<LevelStep>& steps) {
  Level level{.mean = prior.start, .covariance = prior.start_covariance};
  double sum = 0;
  for (const LevelStep& step : steps) sum += filter(level, prior, step);
  return sum;
}

std::vector<SmoothedLevel> smoothed_levels(const LevelPrior& prior,
                                           const std::vector<LevelStep>& steps) {
  constexpr double kLeastDeviation = 1e-7;
  std::vector<Level> levels;
  for (Level level{.mean = prior.start, .covariance = prior.start_covariance};
       const LevelStep& step : steps) {
    filter(level, prior, step);
    levels.push_back(level);
  }
  std::vector<SmoothedLevel> smoothed(steps.size());
  for (int i = count_of(steps) - 1; i >= 0; --i) {
    Level& own = levels[i];
    const std::optional<double> gap = i + 1 < count_of(steps) ? steps[i + 1].gap : std::nullopt;
    PairCovariance with_next = PairCovariance::Zero();
    if (gap) {
      const Level& next = levels[i + 1];
      const PairCovariance wander = *gap * prior.wander;
      const PairCovariance gain = own.covariance * (own.covariance + wander).inverse();
      own.mean += gain * (next.mean - own.mean);
      with_next = next.covariance * gain.transpose();
      own.covariance = gain * (wander + with_next);
    }
    smoothed[i] = {.mean = own.mean,
                   .root = lower_root(own.covariance, kLeastDeviation),
                   .carried = PairCovariance::Zero(),
                   .renewed = PairCovariance::Identity()};
    if (!gap) continue;
    SmoothedLevel& next = smoothed[i + 1];
    next.carried = next.root.inverse() * with_next * smoothed[i].root.inverse().transpose();
    next.renewed =
        lower_root(PairCovariance::Identity() - next.carried * next.carried.transpose(), 1e-4);
  }
  return smoothed;
}

}  // namespace ordq
