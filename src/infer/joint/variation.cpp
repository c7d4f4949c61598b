#include "infer/joint/variation.hpp"

#include <cmath>

namespace ordq {
namespace {

/// The logarithms of the factors on the expected variances. The rows are the start, the wander and
/// the samples' own deviations. The columns are for shares and look together, look, and meaning.
using LogFactors = Eigen::Matrix3d;

Causes scaled(const Causes& expected, const Eigen::RowVector3d& logs, double of_axis) {
  return {.shares = expected.shares * std::exp(logs[0] + of_axis),
          .look = expected.look * std::exp(logs[0] + logs[1] + of_axis),
          .meaning = expected.meaning * std::exp(logs[2] + of_axis)};
}

/// Moves each parameter in turn while that helps, and halves its step where it does not.
class VariationSearch {
 public:
  VariationSearch(const std::vector<AxisData>& axes, const Variation& expected, bool has_gold)
      : axes_(axes),
        expected_(expected),
        of_axes_(Vector::Zero(count_of(axes))),
        likelihoods_(count_of(axes)) {
    const LogFactors deviations{{1.5, 1.5, 1.5}, {2.5, 2, 2.5}, {2.5, 2.5, 2.5}};
    for (int part = 0; part < 3; ++part) {
      if (part == 1 && expected.wander.shares == 0) continue;
      for (int cause = 0; cause < (has_gold ? 3 : 1); ++cause)
        parameters_.push_back({.value = &logs_(part, cause), .deviation = deviations(part, cause)});
    }
    for (int axis = 0; axis < count_of(axes); ++axis) {
      likelihoods_[axis] = likelihood(axis);
      if (axes.size() > 1)
        parameters_.push_back({.value = &of_axes_[axis], .deviation = 0.7, .axis = axis});
    }
  }

  std::vector<Variation> run() {
    constexpr int kMostSweeps = 60;
    constexpr double kLeastStep = 0.03;
    for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
      bool is_settled = true;
      for (Parameter& parameter : parameters_) {
        if (improve(parameter) || improve(parameter)) {
          parameter.step *= 1.5;
        } else {
          parameter.step =
              std::copysign(std::max(std::abs(parameter.step) / 2, kLeastStep), parameter.step);
        }
        is_settled = is_settled && std::abs(parameter.step) <= kLeastStep;
      }
      if (is_settled) break;
    }
    std::vector<Variation> found;
    found.reserve(axes_.size());
    for (int axis = 0; axis < count_of(axes_); ++axis) found.push_back(variation(axis));
    return found;
  }

 private:
  struct Parameter {
    double* value;
    double deviation;           ///< Of its normal prior around 0.
    std::optional<int> axis{};  ///< If it acts on one only.
    double step = 1;
  };

  [[nodiscard]] Variation variation(int axis) const {
    return {.start = scaled(expected_.start, logs_.row(0), 0),
            .wander = scaled(expected_.wander, logs_.row(1), of_axes_[axis]),
            .own = scaled(expected_.own, logs_.row(2), of_axes_[axis])};
  }

  [[nodiscard]] double likelihood(int axis) const {
    const Variation tried = variation(axis);
    return log_likelihood(axes_[axis].prior(tried), axes_[axis].level_steps(tried));
  }

  /// Takes the parameter's step if that helps, and otherwise turns the step round.
  bool improve(Parameter& parameter) {
    const double before = std::exchange(*parameter.value, *parameter.value + parameter.step);
    Vector tried = likelihoods_;
    for (int axis = 0; axis < count_of(axes_); ++axis) {
      if (parameter.axis.value_or(axis) == axis) tried[axis] = likelihood(axis);
    }
    const double penalty =
        (std::pow(*parameter.value, 2) - before * before) / (2 * std::pow(parameter.deviation, 2));
    if ((tried - likelihoods_).sum() > penalty) {
      likelihoods_ = tried;
      return true;
    }
    *parameter.value = before;
    parameter.step = -parameter.step;
    return false;
  }

  const std::vector<AxisData>& axes_;
  Variation expected_;
  LogFactors logs_ = LogFactors::Zero();
  Vector of_axes_;  ///< Shares may vary more along some axes, such as that of the mean.
  Vector likelihoods_;
  std::vector<Parameter> parameters_;
};

/// How far the scores' level moves into each step, in units of the variance of its wander.
Vector squared_moves(const std::vector<AxisData>& axes, const std::vector<Variation>& variations) {
  Vector sums = Vector::Zero(count_of(axes.front().steps));
  for (int number = 0; const AxisData& axis : axes) {
    const Variation& variation = variations[number++];
    const LevelPrior prior = axis.prior(variation);
    const std::vector<SmoothedLevel> levels = smoothed_levels(prior, axis.level_steps(variation));
    for (Index i = 1; i < sums.size(); ++i) {
      if (const double variance = axis.steps[i].gap.value_or(0) * prior.wander(1, 1); variance > 0)
        sums[i] += std::pow(levels[i].mean[1] - levels[i - 1].mean[1], 2) / variance;
    }
  }
  return sums;
}

}  // namespace

PairCovariance Causes::covariance(double blur) const {
  return PairCovariance{{shares + meaning, shares}, {shares, shares + blur * look}};
}

PairCovariance AxisData::deviation(const Step& step, Causes own, double scale) const {
  own = {.shares = scale * own.shares + step.sampling,
         .look = scale * step.drift * own.look,
         .meaning = scale * step.drift * own.meaning};
  return own.covariance(blur);
}

LevelPrior AxisData::prior(const Variation& variation) const {
  Causes at_start = variation.start;
  at_start.look += labelling;
  return {.start = Pair::Constant(start),
          .start_covariance = at_start.covariance(blur),
          .wander = variation.wander.covariance(blur)};
}

std::vector<LevelStep> AxisData::level_steps(const Variation& variation) const {
  std::vector<LevelStep> found;
  found.reserve(steps.size());
  for (const Step& step : steps) {
    found.push_back(
        {.gap = step.gap, .observed = step.observed, .noise = deviation(step, variation.own)});
    found.back().noise.diagonal() += step.noise;
  }
  return found;
}

std::vector<Variation> learn_variation(const std::vector<AxisData>& axes, const Variation& expected,
                                       bool has_gold) {
  return VariationSearch(axes, expected, has_gold).run();
}

bool allow_for_jumps(std::vector<AxisData>& axes, const std::vector<Variation>& variations) {
  constexpr int kMostJumps = 20;
  constexpr double kStretch = 30;
  constexpr double kLeastLogOdds = 3;
  const auto likelihood = [&] {
    double sum = 0;
    for (int axis = 0; const Variation& own : variations) {
      sum += log_likelihood(axes[axis].prior(own), axes[axis].level_steps(own));
      ++axis;
    }
    return sum;
  };
  const auto stretch = [&](Index step, double factor) {
    for (AxisData& axis : axes) axis.steps[step].gap = factor * axis.steps[step].gap.value_or(0);
  };
  for (int jumps = 0; jumps < kMostJumps; ++jumps) {
    Index step = 0;
    if (squared_moves(axes, variations).maxCoeff(&step) == 0) return jumps > 0;
    const double before = likelihood();
    stretch(step, kStretch);
    if (likelihood() - before > kLeastLogOdds) continue;
    stretch(step, 1 / kStretch);
    return jumps > 0;
  }
  return true;
}

}  // namespace ordq
