#include "quantify/bayes/drift_prior.hpp"

#include <cmath>
#include <cstdlib>

namespace ordq::bayes {
namespace {

double T(const char* n, double v) {
  const char* e = std::getenv(n);
  return e ? std::atof(e) : v;
}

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
  const double kNoShiftChance = T("Z", 0.3);
  // Samples with any shares at all are mostly made in a laboratory, where nothing drifts.
  const double calm = 1 / (1 + std::pow(drift / T("D0", 0.02), 2));
  const double uniform_chance = std::lerp(T("F1", 0.03), T("F0", 0.5), calm);
  // Drift moves the shares with it, but a feature such as the year can move without limit.
  const double carried = drift / (1 + drift / T("SAT", 0.2));
  const Vector shifts = variance_grid(0.0025, 7);
  Vector chances(shifts.size() + 1);
  chances << (1 - kNoShiftChance - uniform_chance) *
                 log_normal_chances(shifts, spread_scale * (T("T0", 0.03) + carried), T("TS", 1.3)),
      uniform_chance;
  chances[0] = kNoShiftChance;
  return {.drift = drift,
          .spreads = shifts.array() + carried * T("FL", 0.5),
          .log_chances = chances.array().log(),
          .unseen_factor = std::lerp(T("W", 1.4), 1, calm)};
}

}  // namespace

DriftPrior::DriftPrior(double drift_scale, double spread_scale) {
  const Vector& grid = drift_grid();
  for (const double drift : grid) levels_.push_back(level_at(drift, spread_scale));
  // On real samples, the drift of the scores grows more slowly than that of the features.
  transfer_.setIdentity(grid.size(), grid.size());
  for (Index i = 1; i < grid.size(); ++i)
    transfer_.col(i) =
        log_normal_chances(grid, drift_scale * T("G", 0.22) * std::sqrt(grid[i]), T("SS", 0.7));
}

Vector DriftPrior::level_chances(const Residual& residual) const {
  static const double kNoDriftChance = T("W0", 0.2);
  const Vector& grid = drift_grid();
  Vector logs = grid.unaryExpr([&](double variance) { return residual.log_likelihood(variance); });
  logs[0] += std::log(kNoDriftChance / (1 - kNoDriftChance) * (count_of(grid) - 1));
  const Vector chances = (logs.array() - logs.maxCoeff()).exp();
  return transfer_ * chances / chances.sum();
}

}  // namespace ordq::bayes
