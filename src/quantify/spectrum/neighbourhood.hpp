#pragma once

#include <optional>

#include "quantify/spectrum/laplace.hpp"

namespace ordq {

/// The mean and the spread of a mixture of posteriors. An *output* is a weighted sum of slices.
struct SpectrumMoments {
  Vector slices{};
  Vector pulls{};       ///< Of the background's sources.
  Matrix covariance{};  ///< Of the outputs.
  Matrix gain{};        ///< Outputs x cells: the derivatives by the observed counts.
};

/// The models around a mode: those with other amplitudes, and with one more feature. Each is
/// linearised at the mode, which makes thousands of them cheap. It keeps references to its
/// arguments.
class Neighbourhood {
 public:
  Neighbourhood(const Linearisation& mode, const FeatureDictionary& dictionary);

  /// For each kind of feature that has better than even odds, the model with the likeliest one.
  [[nodiscard]] std::vector<SpectrumModel> promising_models() const;

  /// The average by the evidence. All models with a further feature get at most `most_odds`.
  [[nodiscard]] SpectrumMoments average(const SparseRows& outputs, double most_odds) const;

 private:
  /// One setting of the amplitudes. The vectors are by further feature.
  struct Member {
    NormalPosterior normal;
    Matrix root;      ///< The covariance of the mode's parameters is root' root.
    Matrix overlaps;  ///< Those parameters fall by root' overlaps for each unit of height.
    Vector heights{};
    Vector height_variances{};
    Vector log_evidences{};
  };

  [[nodiscard]] Member member_at(const Vector& log_amplitudes) const;
  /// At even steps of the log amplitudes along `direction`, as far as any model matters.
  [[nodiscard]] std::vector<Member> members_along(const Vector& direction) const;
  [[nodiscard]] std::optional<SpectrumModel> likeliest_with(
      SpectralFeature::Kind kind, const std::vector<Member>& members) const;
  [[nodiscard]] SpectrumModel model_with(Index feature, const Member& member) const;

  const Linearisation& mode_;
  const FeatureDictionary& dictionary_;
  Vector log_odds_;              ///< The dictionary's, but a model cannot have a pattern twice.
  Vector own_information_;       ///< By feature: G'G, where G is its effect on the whitened counts.
  Matrix cross_information_;     ///< J'G
  Vector scores_;                ///< G' residuals
  std::vector<Member> members_;  ///< With all amplitudes scaled together.
};

}  // namespace ordq
