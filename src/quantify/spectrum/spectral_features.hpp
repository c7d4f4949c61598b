#pragma once

// What a spectrum may have beyond its smooth part.

#include "quantify/spectrum/slice_layout.hpp"
#include "quantify/spectrum/smooth_constants.hpp"

namespace ordq {

struct SpectralFeature {
  /// With the height h, and z = (position - centre) / width, the density is multiplied by:
  enum class Kind : std::uint8_t {
    kLine,     ///< 1 + (e^h - 1) exp(-z^2 / 2), a peak or a dip
    kEdge,     ///< 1 + (e^h - 1) Phi(z), a threshold, a step or an end point
    kBend,     ///< exp(h times the integral of Phi), a knee or an ankle
    kPattern,  ///< exp(h pattern), such as a power of the simulation's spectrum
  };

  struct Placement {
    int axis;
    double centre;
    double width;
    double step;  ///< The distance to the next feature of its kind and width.
  };

  Kind kind{};
  std::vector<Placement> placements{};  ///< Their profiles multiply.
  Vector pattern{};                     ///< By slice.
  double height_sd = 1;
  double height_mean = 0;
  double log_odds = 0;  ///< Of the prior.

  /// The parameters are standard normal: the height, and for each placement the changes of its
  /// centre and of its log width.
  [[nodiscard]] Index parameters() const { return 1 + 2 * std::ssize(placements); }
  /// The prior's log odds of all the features that those parameters reach.
  [[nodiscard]] double log_odds_of_neighbourhood() const;
  /// By slice: what it adds to the log density.
  [[nodiscard]] Vector log_factors(const SliceLayout& layout, const Vector& values) const;
  /// Slices x parameters: the derivatives of that.
  [[nodiscard]] Matrix derivatives(const SliceLayout& layout, const Vector& values) const;
};

/// Features of every kind and width, at every place.
struct FeatureDictionary {
  std::vector<SpectralFeature> features{};
  Matrix columns{};  ///< Slices x features: the derivative by the height's parameter, at 0.
  Vector means{};    ///< Of the heights, in standard deviations.
  Vector log_odds{};

  FeatureDictionary(const Folding& folding, const SliceLayout& layout,
                    const SmoothConstants& constants);
};

}  // namespace ordq
