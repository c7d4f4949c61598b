#include "quantify/bayes/summary.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "numeric/kernels.hpp"
#include "numeric/simplex.hpp"
#include "quantify/bayes/likelihood.hpp"

namespace ordq::bayes {
namespace {

/// One share's posterior: its moments, and those of the normal density before its truncation.
struct TruncatedNormal {
  double mean;
  double deviation;
  double uncut_centre;
  double uncut_variance;
};

/// The same as a histogram.
class Marginal {
 public:
  Marginal(const TruncatedNormal& share, double floor) {
    from_ = std::max(floor, share.mean - 5 * share.deviation);
    step_ = (std::min(1 - floor, share.mean + 7 * share.deviation) - from_) / kBins;
    for (int bin = 0; bin < kBins; ++bin) {
      const double excess = edge(bin + 0.5) - share.uncut_centre;
      masses_[bin] = -excess * excess / (2 * share.uncut_variance);
    }
    const double peak = std::ranges::max(masses_);
    for (double& mass : masses_) mass -= peak;
    kernels::exponentiate(masses_);
    std::partial_sum(masses_.begin(), masses_.end(), below_.begin() + 1);
  }

  [[nodiscard]] double quantile(double level) const {
    const double mass = level * below_.back();
    const auto bin =
        std::upper_bound(below_.begin() + 1, below_.end() - 1, mass) - below_.begin() - 1;
    return edge(static_cast<double>(bin) + (mass - below_[bin]) / std::max(masses_[bin], 1e-300));
  }

  /// It starts at the floor where the class may well be absent.
  [[nodiscard]] std::pair<double, double> shortest_interval(double level) const {
    constexpr int kTries = 20;
    std::pair best(quantile(0), quantile(level));
    for (int i = 1; i <= kTries; ++i) {
      const double below = (100 - 100 * level) / 100 * i / kTries;  // Exact for whole percentages.
      const std::pair tried(quantile(below), quantile(below + level));
      if (tried.second - tried.first < best.second - best.first) best = tried;
    }
    return best;
  }

  /// Weighs each value by 1 / (value + epsilon), as RAE does.
  void weigh_relatively(double epsilon) {
    for (int bin = 0; bin < kBins; ++bin) {
      const double low = std::max(edge(bin), 0.0) + epsilon;
      masses_[bin] *= std::log1p(step_ / low);
    }
    std::partial_sum(masses_.begin(), masses_.end(), below_.begin() + 1);
  }

 private:
  static constexpr int kBins = 96;

  [[nodiscard]] double edge(double bin) const { return from_ + bin * step_; }

  double from_;
  double step_;
  std::array<double, kBins> masses_{};
  std::array<double, kBins + 1> below_{};
};

/// Each cumulative share is taken to be a beta variable, as it is under the prior, and the median
/// of Beta(a, b) is close to (a - 1/3) / (a + b - 2/3).
Vector cumulative_medians(const SimplexMoments& posterior) {
  const Index classes = posterior.mean.size();
  Vector shares(classes);
  double before = 0;
  for (Index j = 1; j < classes; ++j) {
    const double mean = posterior.mean.head(j).sum();
    const double variance = std::max(posterior.covariance.topLeftCorner(j, j).sum(), 1e-300);
    const double weight = std::max(mean * (1 - mean) / variance - 1, 2.0);
    const double median = std::clamp((mean * weight - 1.0 / 3) / (weight - 2.0 / 3), before, 1.0);
    shares[j - 1] = median - before;
    before = median;
  }
  shares[classes - 1] = 1 - before;
  return shares;
}

/// A true share is a whole number of items, so such a value can be exactly right. The large classes
/// absorb the remainder, as it changes their relative error least.
Vector in_whole_items(const Vector& shares, double size) {
  const Vector whole = (size * shares.cwiseMax(0)).array().rint() / size;
  if (whole.isZero(0)) return shares;
  return whole + (1 - whole.sum()) / whole.squaredNorm() * whole.cwiseAbs2();
}

Interval shortest_intervals(const std::vector<TruncatedNormal>& posteriors, const Vector& shares,
                            double size, double level) {
  Vector low(shares.size());
  Vector high(shares.size());
  for (Index j = 0; j < shares.size(); ++j)
    std::tie(low[j], high[j]) = Marginal(posteriors[j], least_share(size)).shortest_interval(level);
  low = low.cwiseMax(0).cwiseMin(shares);
  high = high.cwiseMax(shares).cwiseMin(1);
  // The truncations are at 0, so of two classes only the smaller one's marginal reaches the edge.
  if (Index larger = 0; shares.size() == 2 && shares.maxCoeff(&larger) > 0.5)
    high[larger] = std::max(high[larger], 1 - low[1 - larger]);
  return {.low = std::move(low), .high = std::move(high)};
}

Vector medians(const std::vector<TruncatedNormal>& posteriors, double size, bool is_relative) {
  Vector shares(count_of(posteriors));
  for (Index j = 0; j < shares.size(); ++j) {
    Marginal marginal(posteriors[j], least_share(size));
    if (is_relative) marginal.weigh_relatively(-least_share(size));
    shares[j] = marginal.quantile(0.5);
  }
  return is_relative ? in_whole_items(shares, size) : shares;
}

}  // namespace

Param point_param() {
  return choice_param("point", {"median", "cumulative", "relative"},
                      "point estimate: the one that minimises the expected AE, NMD or RAE");
}

Estimate summarise(const SimplexMoments& posterior, double size, std::string_view point) {
  auto each = column_of<std::vector<TruncatedNormal>>(all_items(posterior.mean.size()), [&](int j) {
    return TruncatedNormal{.mean = posterior.mean[j],
                           .deviation = std::sqrt(posterior.covariance(j, j)),
                           .uncut_centre = posterior.uncut_centres[j],
                           .uncut_variance = posterior.uncut_variances[j]};
  });
  Estimate estimate = clipped(point == "cumulative" ? cumulative_medians(posterior)
                                                    : medians(each, size, point == "relative"),
                              stop_of(posterior.converged));
  estimate.distribution = {
      .estimate = estimate.shares,
      .marginals = [each = std::move(each), shares = estimate.shares,
                    size](double level) { return shortest_intervals(each, shares, size, level); },
      .joint = {.mean = clip(posterior.mean), .covariance = posterior.covariance}};
  return estimate;
}

}  // namespace ordq::bayes
