#include "quantify/bayes/drift_prior.hpp"

#include <cmath>

namespace ordq::bayes {
namespace {

constexpr double kNoDriftChance = 0.2;
/// Where no drift can be measured, half of the prior stays with the assumption of the literature.
constexpr double kUnmeasuredNoDriftChance = 0.5;

// The drift s of the rows is log-normal, with a median proportional to the measured delta.
constexpr double kDriftPerDelta = 0.25;
constexpr double kDriftLogDeviation = 0.7;

// The variance of a shift of the shares is log-normal too, with a median that grows with s.
constexpr double kUsualShift = 0.03;
constexpr double kShiftLogDeviation = 1.4;
/// The expected shift of the prevalences is capped, as a feature such as the year drifts without
/// limit.
constexpr double kMostCarried = 0.2;

/// What holds of samples without drift, and of those with much. They are blended, equally at
/// s = `kHalfwayDrift`. Shares that are uniform on the simplex come mostly from experiments, in
/// which nothing drifts.
struct Regime {
  double no_shift_chance;
  double uniform_chance;
  double unseen_factor;
};
constexpr Regime kUndrifted{.no_shift_chance = 0.2, .uniform_chance = 0.5, .unseen_factor = 1};
constexpr Regime kDrifted{.no_shift_chance = 0.3, .uniform_chance = 0.03, .unseen_factor = 1.7};
constexpr double kHalfwayDrift = 0.02;

/// 0, and then a geometric series.
Vector variance_grid(double least, int count) {
  constexpr double kRatio = 2.5;
  Vector grid = Vector::Zero(count + 1);
  for (int i = 0; i < count; ++i) grid[i + 1] = least * std::pow(kRatio, i);
  return grid;
}

/// The values of both delta^2 and s.
const Vector& drift_grid() {
  static const Vector grid = variance_grid(0.001, 10);
  return grid;
}

/// A log-normal distribution on the grid, which leaves out its 0.
Vector log_normal_chances(const Vector& grid, double median, double log_deviation) {
  Vector chances = Vector::Zero(grid.size());
  for (Index i = 1; i < grid.size(); ++i)
    chances[i] = std::exp(-std::pow(std::log(grid[i] / median) / log_deviation, 2) / 2);
  return chances / chances.sum();
}

DriftLevel level_at(double drift, double spread_scale) {
  const double undrifted = 1 / (1 + std::pow(drift / kHalfwayDrift, 2));
  const double no_shift_chance =
      std::lerp(kDrifted.no_shift_chance, kUndrifted.no_shift_chance, undrifted);
  const double uniform_chance =
      std::lerp(kDrifted.uniform_chance, kUndrifted.uniform_chance, undrifted);
  const double carried = drift / (1 + drift / kMostCarried);
  const Vector shifts = variance_grid(0.0025, 7);
  Vector chances(shifts.size() + 1);
  chances << (1 - no_shift_chance - uniform_chance) *
                 log_normal_chances(shifts, spread_scale * (kUsualShift + carried),
                                    kShiftLogDeviation),
      uniform_chance;
  chances[0] = no_shift_chance;
  return {.drift = drift,
          .spreads = shifts.array() + carried / 2,
          .log_chances = chances.array().log(),
          .unseen_factor = std::lerp(kDrifted.unseen_factor, kUndrifted.unseen_factor, undrifted)};
}

}  // namespace

DriftPrior::DriftPrior(double drift_scale, double spread_scale) {
  const Vector& grid = drift_grid();
  for (const double drift : grid) levels_.push_back(level_at(drift, spread_scale));
  transfer_.setIdentity(grid.size(), grid.size());
  for (Index i = 1; i < grid.size(); ++i)
    transfer_.col(i) = log_normal_chances(grid, drift_scale * kDriftPerDelta * std::sqrt(grid[i]),
                                          kDriftLogDeviation);
}

Vector DriftPrior::level_chances(const Residual& residual) const {
  const double none = residual.drift() ? kNoDriftChance : kUnmeasuredNoDriftChance;
  const Vector& grid = drift_grid();
  Vector logs = grid.unaryExpr([&](double variance) { return residual.log_likelihood(variance); });
  logs[0] += std::log(none / (1 - none) * (count_of(grid) - 1));
  const Vector chances = (logs.array() - logs.maxCoeff()).exp();
  return transfer_ * chances / chances.sum();
}

}  // namespace ordq::bayes
