#pragma once

// Laplace's approximation of the posterior of a spectrum that has a given set of features.

#include "numeric/decompositions.hpp"
#include "quantify/spectrum/count_likelihood.hpp"
#include "quantify/spectrum/smooth_basis.hpp"
#include "quantify/spectrum/spectral_features.hpp"

namespace ordq {

/// All that the fits to one sample share.
struct SpectrumProblem {
  const Folding& folding;
  const SliceLayout& layout;
  const SmoothBasis& basis;
  const CountLikelihood& likelihood;
  const SmoothConstants& constants;
};

struct SpectrumModel {
  std::vector<const SpectralFeature*> features{};
  Vector log_amplitudes{};  ///< By group of the basis.
  /// The coefficients of the basis, the pulls of the background's sources, and then the parameters
  /// of each feature.
  Vector parameters{};
};

/// The posterior of a linearised model under some amplitudes.
struct NormalPosterior {
  Vector log_amplitudes;
  Cholesky precision;
  Vector step;          ///< From the model's parameters to the mean.
  double log_evidence;  ///< Up to a constant of the likelihood.
};

/// A model's expected counts as a linear function of its parameters.
class Linearisation {
 public:
  Linearisation(const SpectrumProblem& of, SpectrumModel at);

  [[nodiscard]] NormalPosterior posterior(const Vector& log_amplitudes) const;
  /// Under the amplitudes of the nearest maximum of the evidence.
  [[nodiscard]] NormalPosterior likeliest_posterior() const;
  /// Cells x columns: how these changes of the log density change the whitened counts.
  [[nodiscard]] Matrix whitened_effects(const Matrix& changes) const;
  /// The number of a group's functions that the data determine.
  [[nodiscard]] double effective_parameters(int group) const;

  const SpectrumProblem* problem;
  SpectrumModel model;
  Vector slices;    ///< The true counts.
  Vector expected;  ///< By cell.
  Vector inverse_deviations;
  Vector residuals;    ///< Whitened, that is, multiplied by those.
  Matrix derivatives;  ///< Slices x parameters, of the log density.
  Matrix jacobian;     ///< Cells x parameters, of the whitened counts.

 private:
  double deviance_;
  Matrix information_;
  Vector score_;
};

struct LaplaceFit {
  Linearisation mode;
  double log_evidence;  ///< With the prior of the features and the amplitudes.
  bool converged;
};

/// By Fisher's scoring. The amplitudes follow the evidence unless they are to be kept.
LaplaceFit fit_mode(const SpectrumProblem& problem, SpectrumModel start,
                    bool keeps_amplitudes = false);

}  // namespace ordq
