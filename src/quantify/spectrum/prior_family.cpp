#include "quantify/spectrum/prior_family.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/products.hpp"

namespace ordq {
namespace {

/// Local sums under a Gaussian kernel of height 1, which spans a few bins or a small part of the
/// axis.
Vector sums_around(const Vector& values) {
  const auto size = static_cast<double>(values.size());
  const double width = 1.5 * std::max(1.0, size / 30);
  const Eigen::ArrayXd positions = Eigen::ArrayXd::LinSpaced(values.size(), 0, size - 1) / width;
  return positions.unaryExpr([&](double position) {
    return ((-(positions - position).square() / 2).max(-100).exp() * values.array()).sum();
  });
}

constexpr double kStraight = -5;  // At this log scale, the log density is all but a line.

/// Spike and slab: extra mass on a straight line, and a log-normal prior on the other scales.
double log_hyperprior(double log_scale) {
  constexpr double kSpread = 1.5;
  return log_scale == kStraight ? 1 : -std::pow(log_scale / kSpread, 2) / 2;
}

}  // namespace

PriorFamily::PriorFamily(const CountLikelihood& likelihood, DensityPrior prior, Vector start)
    : likelihood_(likelihood),
      prior_(std::move(prior)),
      mode_(std::move(start)),
      scales_(Vector::Ones(prior_.innovations())) {
  scan_strengths(kStraight, 4, 0);
  double total = 0;
  for (const WeightedPosterior& member : members_) {
    const double weight = std::exp(member.log_weight - best().log_weight);
    log_scale_ += weight * member.log_scale;
    total += weight;
  }
  log_scale_ /= total;
  scales_ *= std::exp(log_scale_);
  mode_ = best().posterior.mode;
}

const WeightedPosterior& PriorFamily::best() const {
  return *std::ranges::max_element(members_, {}, &WeightedPosterior::log_weight);
}

void PriorFamily::scan_strengths(double lowest, double highest, double log_odds) {
  constexpr double kStep = 0.5;
  constexpr double kNegligible = 5;
  double peak = -std::numeric_limits<double>::infinity();
  const auto add = [&](double log_factor, const Vector& start) {
    Laplace posterior = likelihood_.posterior(prior_.with(std::exp(log_factor) * scales_), start);
    const double log_scale = log_scale_ + log_factor;
    const double log_weight = posterior.log_evidence + log_odds + log_hyperprior(log_scale);
    peak = std::max(peak, posterior.log_evidence);
    members_.push_back({std::move(posterior), log_scale, log_weight});
    return members_.size() - 1;
  };
  const std::size_t middle = add(0, mode_);
  for (const double step : {kStep, -kStep}) {
    std::size_t last = middle;
    for (int count = 1; count * step >= lowest && count * step <= highest; ++count) {
      if (members_[last].posterior.log_evidence < peak - kNegligible) break;
      last = add(count * step, members_[last].posterior.mode);
    }
  }
}

Vector PriorFamily::squared_innovations(const DensityPrior::Normal& normal,
                                        const Vector& log_counts) const {
  return (normal.root.topRows(prior_.innovations()) * (log_counts - normal.mean))
      .cwiseProduct(scales_)
      .cwiseAbs2();
}

// Fellner and Schall's update: a variance is the sum of the squared innovations around it, over
// their effective degrees of freedom. `kCommonWeight` shrinks it towards the common variance.
void PriorFamily::add_adapted() {
  constexpr int kRounds = 4;
  constexpr double kCommonWeight = 0.3;
  constexpr double kLogOdds = -3;  // The local variances were fitted to the same data.
  const Vector common = scales_.cwiseAbs2();
  for (int round = 0; round < kRounds; ++round) {
    const DensityPrior::Normal normal = prior_.with(scales_);
    const Laplace posterior = likelihood_.posterior(normal, mode_);
    mode_ = posterior.mode;
    const Matrix rows = normal.root.topRows(prior_.innovations());
    const Vector uncertain =
        product(rows, posterior.covariance()).cwiseProduct(rows).rowwise().sum();
    const Vector determined = (normal.variances - uncertain).cwiseMax(0);
    scales_ = ((kCommonWeight * common + sums_around(squared_innovations(normal, mode_))).array() /
               (kCommonWeight + sums_around(determined).array()))
                  .sqrt();
  }
  scan_strengths(-2, 2.5, kLogOdds);
}

Vector PriorFamily::undersmoothed(const Vector& log_counts) const {
  constexpr double kFreedom = 6;
  const Vector curvatures = sums_around(squared_innovations(prior_.with(scales_), mode_))
                                .cwiseQuotient(sums_around(Vector::Ones(scales_.size())));
  return likelihood_
      .posterior(prior_.with((scales_.cwiseAbs2() + kFreedom * curvatures).cwiseSqrt()), log_counts)
      .mode;
}

}  // namespace ordq
