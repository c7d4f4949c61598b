#pragma once

#include "core/error.hpp"
#include "core/text.hpp"
#include "quantify/method.hpp"

namespace ordq {

struct MovedFeature {
  std::string name;
  double deviations;  ///< Negative if it fell.
};

/// What `estimate` and `unfold` say of one sample.
struct SampleEstimate {
  std::string name{};
  double size = 0;
  Vector shares{};
  Vector low{};  ///< These bound a 95% interval; both are empty without one.
  Vector high{};
  Names warnings{};
  std::optional<Diagnosis> diagnosis{};
  std::vector<MovedFeature> moved{};  ///< Where the drift is large.
};

inline constexpr int kReplicates = 200;

/// The items that a cell may hold on average although none was seen: -ln(0.025), rounded up.
inline constexpr int kPseudoItems = 4;

/// Sets the interval to the middle 95% of the replicates, a row each, widened to hold the estimate.
///
/// Replicates cannot vary a cell that is empty. So row j of `pseudo_effects` is the change in the
/// shares once the sample gains `kPseudoItems` typical items of class j, and the largest change in
/// each direction is added to that side in quadrature. For a binomial share, the upper end is then
/// close to Clopper and Pearson's at every count.
void set_interval(SampleEstimate& estimate, const Matrix& replicates, const Matrix& pseudo_effects);

/// For a response M with a column per class: how far each class's mean row lies from the mean of
/// all. A typical row of class j is one whose product with column j of this is largest.
Matrix class_contrasts(const Matrix& response);

/// Warns where a sample is too small, or its solver did not converge.
void warn_of_size(SampleEstimate& estimate, Termination stop);

}  // namespace ordq
