#pragma once

// How samples vary, learnt from the samples themselves. All variances are in units of that of one
// item's class, along axes on which both the classes and the scores are uncorrelated.

#include "infer/joint/local_level.hpp"

namespace ordq {

/// The variances of three causes.
struct Causes {
  double shares = 0;   ///< A change of the shares, which the scores show.
  double look = 0;     ///< Drift that moves the scores, and not the shares.
  double meaning = 0;  ///< Drift that moves the shares, and not the scores.

  /// `blur` is the variance of the scores within the classes.
  [[nodiscard]] PairCovariance covariance(double blur) const;
};

struct Variation {
  Causes start{};   ///< Between the labelled set and the start of a series.
  Causes wander{};  ///< Per unit of time.
  Causes own{};     ///< Of each sample around the level.
};

/// What the samples show along one axis.
struct AxisData {
  struct Step {
    std::optional<double> gap;
    Pair observed;    ///< By the gold rows, and by the scores.
    Pair noise;       ///< Their variances, given the sample's own share.
    double sampling;  ///< 1/N.
    double drift;     ///< How far the sample has drifted, compared with the others.
  };
  double start;
  double blur;
  double labelling;  ///< The labelled set's error, which acts as a drift of the look.
  std::vector<Step> steps{};

  /// Of a sample around the level, with the variances of its own multiplied by `scale`.
  [[nodiscard]] PairCovariance deviation(const Step& step, Causes own, double scale = 1) const;
  [[nodiscard]] LevelPrior prior(const Variation& variation) const;
  [[nodiscard]] std::vector<LevelStep> level_steps(const Variation& variation) const;
};

/// For each axis, the variation with the greatest marginal likelihood under log-normal priors
/// around `expected`. Only gold labels can tell drift from a change of shares, so without them the
/// two keep their expected proportion.
std::vector<Variation> learn_variation(const std::vector<AxisData>& axes, const Variation& expected,
                                       bool has_gold);

/// A random walk would spread a sudden jump over many steps. This finds the clearest jumps, and
/// lengthens their gaps in time so that the level is free there. Returns whether it found any.
bool allow_for_jumps(std::vector<AxisData>& axes, const std::vector<Variation>& variations);

}  // namespace ordq
