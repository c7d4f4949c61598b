#pragma once

#include "core/text.hpp"

namespace ordq {

/// The constants of `smooth`. `bench/run unfolding_constants` fits them, and docs/unfolding.md has
/// the model. Lengths are in units of the axis.
struct SmoothConstants {
  /// The log density's k-th cosine has the standard deviation a k^-`decay`, and ln a is normal.
  double decay = 2.5;
  double log_amplitude_mean = 0.4;
  double log_amplitude_sd = 1.5;
  /// How many lines a spectrum is expected to have, and how many edges or bends.
  double line_rate = 1;
  double break_rate = 2.5;
  /// The standard deviations of the features' heights, and of the power of the simulation's shape.
  double line_sd = 1;
  double edge_sd = 5;
  double bend_sd = 10;
  double simulation_power_sd = 0.2;
  /// The simulated events of a bin that the smooth description of the detector is worth.
  double pseudo_events = 10;
  /// The factor on the variance of the smoothing error. That error is the same in each repetition
  /// of an experiment, so an interval that holds on average would fail always in some bins.
  double smoothing_factor = 2.2;
  /// The relative error of the correction for the shape within a histogram's bin.
  double split_error = 0.09;
};

/// With these `NAME=VALUE` in place of the fitted ones. Throws InputError.
SmoothConstants smooth_constants(const Names& pairs);

}  // namespace ordq
