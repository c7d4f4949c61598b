#pragma once

#include "infer/interval.hpp"
#include "infer/recipe.hpp"

namespace ordq {

/// Intervals for a method that has none of its own. Threads may share it.
class Bootstrap {
 public:
  /// `response` is that of the labelled set.
  Bootstrap(const Recipe& recipe, const Response& response, const Labelled& labelled);

  /// Sets the interval of an estimate that has its size and its shares. `rows` are the sample's
  /// items, or a random choice of `count` of them; `weights` has one for each, or none. For joint
  /// intervals it sets the posterior too.
  void add_interval(const ItemRows& rows, int count, const Reals& weights, const Key& seed,
                    SampleEstimate& estimate) const;

 private:
  void fit_solvers(const Recipe& recipe, const Response& response, const Labelled& labelled);
  /// `add_interval` on rows in the form that the solvers take.
  void resample_rows(const ItemRows& rows, int count, const Reals& weights, const Key& seed,
                     SampleEstimate& estimate) const;
  /// Row j holds the shares of these items together with the pseudo-items of class j.
  [[nodiscard]] Matrix shares_with_pseudo_items(const ItemRows& rows, const Reals& weights) const;

  IntervalOptions intervals_;
  Coarsening coarsen_;
  Solver solver_;
  std::vector<Solver> resampled_solvers_;  ///< Each on a replicate of the labelled set.
  Matrix typical_rows_;                    ///< A packed labelled row for each class.
};

}  // namespace ordq
