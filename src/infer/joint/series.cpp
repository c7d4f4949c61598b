#include "infer/joint/series.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/simplex.hpp"
#include "quantify/bayes/error_regression.hpp"

namespace ordq {
namespace {

/// From the median gap to beyond the longest series, each four times the one before.
Reals memories_of(const std::vector<SeriesStep>& steps) {
  Reals gaps;
  double span = 0;
  for (double elapsed = 0; const SeriesStep& step : steps) {
    elapsed = step.gap ? elapsed + *step.gap : 0;
    span = std::max(span, elapsed);
    if (step.gap > 0) gaps.push_back(*step.gap);
  }
  if (gaps.empty()) return {1};
  std::ranges::sort(gaps);
  Reals memories{gaps[gaps.size() / 2]};
  while (memories.back() < span) memories.push_back(4 * memories.back());
  return memories;
}

}  // namespace

std::pair<double, SmoothedSeries> smooth_series(const std::vector<SeriesStep>& steps,
                                                double systematic, double memory) {
  const int count = count_of(steps);
  const Index width = steps.front().observed.size();
  const auto persistence = [&](int i) {
    return steps[i].gap ? std::exp(-*steps[i].gap / memory) : 0;
  };
  Matrix means = Matrix::Zero(count, width);
  Vector variances(count);
  Vector predicted(count);
  double deviance = 0;
  for (int i = 0; i < count; ++i) {
    const double kept = persistence(i);
    if (kept > 0) means.row(i) = kept * means.row(i - 1);
    variances[i] = predicted[i] = kept > 0 ? 1 + kept * kept * (variances[i - 1] - 1) : 1;
    const auto& [gap, variance, observed, noise] = steps[i];
    if (std::isinf(noise)) continue;
    const double loading = std::sqrt(systematic * variance);
    const double total = loading * loading * predicted[i] + (1 - systematic) * variance + noise;
    const auto innovation = observed.transpose() - loading * means.row(i);
    deviance += innovation.squaredNorm() / total + static_cast<double>(width) * std::log(total);
    const double gain = predicted[i] * loading / total;
    means.row(i) += gain * innovation;
    variances[i] *= 1 - gain * loading;
  }
  for (int i = count - 2; i >= 0; --i) {
    const double kept = persistence(i + 1);
    const double gain = variances[i] * kept / predicted[i + 1];
    means.row(i) += gain * (means.row(i + 1) - kept * means.row(i));
    variances[i] += gain * gain * (variances[i + 1] - predicted[i + 1]);
  }
  const Vector squared_loadings =
      systematic * vector_of(column_of<Reals>(steps, &SeriesStep::variance));
  return {-deviance / 2,
          {.means = squared_loadings.cwiseSqrt().asDiagonal() * means,
           .variances = squared_loadings.cwiseProduct(variances),
           .own_share = 1 - systematic}};
}

SmoothedSeries average_smoothing(const std::vector<SeriesStep>& steps, double freedom) {
  const Index width = steps.front().observed.size();
  std::vector<std::pair<double, double>> settings;
  Reals logs;
  for (const double memory : memories_of(steps)) {
    for (const double systematic : bayes::kSystematicShares) {
      settings.emplace_back(systematic, memory);
      logs.push_back(freedom / static_cast<double>(width) *
                     smooth_series(steps, systematic, memory).first);
    }
  }
  // Smoothing again takes less memory than keeping every result.
  SmoothedSeries average{.means = Matrix::Zero(count_of(steps), width),
                         .variances = Vector::Zero(count_of(steps)),
                         .own_share = 0};
  const Vector chances = probabilities_of(vector_of(logs));
  for (Index i = 0; const auto& [systematic, memory] : settings) {
    const double chance = chances[i++];
    if (chance < kNegligibleProbability) continue;
    const SmoothedSeries own = smooth_series(steps, systematic, memory).second;
    average.means += chance * own.means;
    average.variances += chance * (own.variances + own.means.cwiseAbs2().rowwise().mean());
    average.own_share += chance * own.own_share;
  }
  average.variances = (average.variances - average.means.cwiseAbs2().rowwise().mean()).cwiseMax(0);
  return average;
}

}  // namespace ordq
