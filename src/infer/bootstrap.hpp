#pragma once

#include "infer/recipe.hpp"

namespace ordq {

/// The replicates for the usual level.
inline constexpr int kReplicates = 200;

/// The items that a cell may hold on average although none was seen: -ln(0.025), rounded up.
inline constexpr int kPseudoItems = 4;

/// A population's shares by the percentile bootstrap. An interval is the middle of the replicates,
/// a row each, widened to hold the estimate. It needs 2 / (1 - level) of them.
///
/// Replicates cannot vary a cell that is empty. So row j of `pseudo_effects` is the change in the
/// shares once the sample gains `kPseudoItems` typical items of class j, and the largest change in
/// each direction is added to that side in quadrature. For a binomial share, the upper end is then
/// close to Clopper and Pearson's at every count.
Distribution percentile_distribution(const Vector& shares, const Matrix& replicates,
                                     const Matrix& pseudo_effects, double effective_size);

/// For a response M with a column per class: how far each class's mean row lies from the mean of
/// all. A typical row of class j is one whose product with column j of this is largest.
inline Matrix class_contrasts(const Matrix& response) {
  return response.colwise() - response.rowwise().mean();
}

/// The distribution for a method that has none of its own. Threads may share it.
class Bootstrap {
 public:
  /// `response` is that of the labelled set. At least five replicates lie beyond each end of an
  /// interval at this level.
  Bootstrap(const Recipe& recipe, const Response& response, const Labelled& labelled, double level);

  /// A sample's items, or a random part of them.
  struct Part {
    const ItemRows& rows;
    const Reals& weights;  ///< One for each row, or none.
    double sample_size;    ///< These two are of the whole sample.
    double effective_size;
  };
  /// `shares` is the method's estimate of the whole sample.
  [[nodiscard]] Distribution distribution(const Vector& shares, const Part& part,
                                          const Key& seed) const;

 private:
  void fit_solvers(const Recipe& recipe, const Response& response, const Labelled& labelled,
                   double level);
  /// `distribution`, on rows in the form that the solvers take.
  [[nodiscard]] Distribution resample(const Vector& shares, const Part& part,
                                      const Key& seed) const;
  /// Row j holds the shares of these items together with the pseudo-items of class j.
  [[nodiscard]] Matrix shares_with_pseudo_items(const ItemRows& rows, const Reals& weights) const;

  bool is_joint_;
  Coarsening coarsen_;
  Solver solver_;
  std::vector<Solver> resampled_solvers_;  ///< Each on a replicate of the labelled set.
  Matrix typical_rows_;                    ///< A packed labelled row for each class.
};

}  // namespace ordq
