#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>

#include "core/types.hpp"

namespace ordq {

inline constexpr double kUsualLevel = 0.95;

/// What a distribution is about.
enum class Target : std::uint8_t {
  kRows,        ///< The prevalences among the sample's own rows.
  kPopulation,  ///< Those of the population from which the rows were drawn.
};
inline const char* name_of(Target target) {
  return target == Target::kRows ? "rows" : "population";
}

/// The two ends for each class.
struct Interval {
  Vector low{};
  Vector high{};
};

/// The normal approximation, through which classes and samples are combined.
struct JointNormal {
  Vector mean{};
  Matrix covariance{};
  /// Classes x factors: the part of the error that other samples share is this times standard
  /// normal factors.
  Matrix loadings{};
};

struct VarianceSource {
  std::string name;
  double share = 0;     ///< Of the sum of the classes' variances.
  Matrix covariance{};  ///< Empty where only the share is known.
};

/// The shares of a sample of which the model could tell nothing.
struct MissingInformation {
  double left_out = 0;   ///< Of rows that took no part in the estimate.
  double filled_in = 0;  ///< Of values that took part as something that they are not.

  [[nodiscard]] double total() const { return left_out + filled_in; }
};

/// How the prevalences among a sample's rows vary around those of its population.
struct SamplingError {
  Matrix covariance{};
  double size = 0;            ///< The rows' effective number.
  double freedom = HUGE_VAL;  ///< The degrees of freedom with which the covariance was estimated.
  /// Classes x factors: the part that is due to clusters which samples share is this times standard
  /// normal factors. Empty if they share none.
  Matrix pairing{};

  /// (diag p - pp') / n
  static SamplingError of_random_rows(const Vector& shares, double size);
  /// The factor on the variance with which a normal interval is as wide as Student's.
  [[nodiscard]] double inflation(double level) const;
};

/// What is believed of one sample's prevalences or counts. Every interval, draw and difference
/// comes from it.
struct Distribution {
  Vector estimate{};
  Target target = Target::kRows;
  /// Gives the intervals at a level; null if only the estimate is known. They are kept apart from
  /// `joint`, since a share near 0 or 1 is far from normal.
  std::function<Interval(double level)> marginals{};
  JointNormal joint{};                    ///< Empty unless it was asked for.
  std::vector<VarianceSource> sources{};  ///< Empty if the method cannot tell them apart.

  /// Empty if only the estimate is known.
  [[nodiscard]] Interval interval(double level) const {
    return marginals ? marginals(level) : Interval{};
  }

  /// The same for the population, whose joint distribution is exact at this level. One that is for
  /// the population already stays as it is.
  [[nodiscard]] Distribution for_population(const SamplingError& sampling, double level) const;
  /// `joint` for the rows, if they are a random draw of this effective size.
  [[nodiscard]] JointNormal joint_of_rows(double size) const;

  /// Widens it for that share of the sample to have any composition. The estimate stays.
  void allow_for(const MissingInformation& missing);
};

/// For each class, the items among which a counted share has its variance in `covariance`; or
/// `otherwise` where the share or the variance is 0.
Vector equivalent_sizes(const Vector& shares, const Matrix& covariance, double otherwise);

/// Adds Wilson's margins for those sizes in quadrature, as in Zou and Donner's (2008) method of
/// variance recovery.
Interval with_sampling_error(Interval ends, const Vector& shares, const Vector& sizes,
                             double level);

/// Wilson's interval for a share that is as precise as one counted in this many items.
std::pair<double, double> wilson_interval(double share, double items, double level);

}  // namespace ordq
