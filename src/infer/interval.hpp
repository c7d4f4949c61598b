#pragma once

#include "core/error.hpp"
#include "core/text.hpp"
#include "quantify/method.hpp"

namespace ordq {

struct MovedFeature {
  std::string name;
  double deviations;  ///< Negative if it fell.
};

/// A normal approximation of a sample's error, for combining it with those of other samples.
struct Posterior {
  Vector mean{};
  Matrix covariance{};
  /// Classes x sources: the part of the error that other samples share, from standard normal
  /// sources.
  Matrix loadings{};
  bool includes_chance =
      false;  ///< Whether it is of the population, and not the sample's own rows.
};

/// What `estimate` and `unfold` say of one sample.
struct SampleEstimate {
  std::string name{};
  double size = 0;
  std::optional<double> effective_size{};  ///< Kish's, if its rows have weights.
  Vector shares{};
  Vector low{};  ///< These bound an interval; both are empty without one.
  Vector high{};
  Names warnings{};
  std::optional<Diagnosis> diagnosis{};
  std::vector<MovedFeature> moved{};  ///< Where the drift is large.
  int gold = 0;                       ///< Its rows with a gold label.
  /// Whether gold labels or other samples have changed it, and with it the sources of its variance.
  bool is_revised = false;
  Posterior posterior{};  ///< These two are filled only for joint intervals.
  std::optional<ShiftBelief> belief{};

  [[nodiscard]] double worth() const { return effective_size.value_or(size); }
};

/// The bootstrap replicates for the usual level.
inline constexpr int kReplicates = 200;
/// At any level, at least five lie beyond each end.
int replicates_for(double level);

/// The items that a cell may hold on average although none was seen: -ln(0.025), rounded up.
inline constexpr int kPseudoItems = 4;

/// Sets the interval to the middle `level` of the replicates, a row each, widened to hold the
/// estimate.
///
/// Replicates cannot vary a cell that is empty. So row j of `pseudo_effects` is the change in the
/// shares once the sample gains `kPseudoItems` typical items of class j, and the largest change in
/// each direction is added to that side in quadrature. For a binomial share, the upper end is then
/// close to Clopper and Pearson's at every count.
void set_interval(SampleEstimate& estimate, const Matrix& replicates, const Matrix& pseudo_effects,
                  double level = kUsualLevel);

/// For a response M with a column per class: how far each class's mean row lies from the mean of
/// all. A typical row of class j is one whose product with column j of this is largest.
Matrix class_contrasts(const Matrix& response);

void warn_of_size(SampleEstimate& estimate);
void warn_of_termination(SampleEstimate& estimate, Termination stop);

}  // namespace ordq
