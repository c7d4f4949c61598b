#pragma once

#include "quantify/estimate.hpp"

namespace ordq {

/// An estimate of the true counts, with what error propagation needs.
struct SpectrumFit {
  Vector counts{};  ///< By bin, or by output.
  Vector slices{};
  Vector expected{};  ///< By cell, with the background at its fitted size.
  Termination stop = Termination::kConverged;
  double log_evidence = 0;  ///< Of the likeliest model, relative to a perfect fit of the counts.
  Matrix gain{};            ///< Counts x cells: the Jacobian by the observed counts.
  Matrix
      covariance{};    ///< Of the posterior. This and `smoothing` are empty for a classical method.
  Matrix smoothing{};  ///< The part of the error that does not come from noise.
};

}  // namespace ordq
