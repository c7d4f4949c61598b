#pragma once

// A solver for each assumption on how a sample differs from the labelled set.

#include "quantify/bayes/drift.hpp"
#include "quantify/method.hpp"

namespace ordq::bayes {

/// Only the shares change. Their prior is Dirichlet's uniform one, times a normal density for the
/// second differences. It gives a diagnosis if the response has probes.
Solver under_prior_shift(const Params& params, const Response& response);

/// The class-conditional distributions may change too, by as much as the sample's drift suggests.
Solver under_drift(const Params& params, const Response& response);

/// The labelled set and the sample are random draws from one corpus.
Solver without_shift(const Params& params, const Response& response);

/// The three variances are in any one unit.
inline Diagnosis diagnosis_of(const Residual& residual, double sampling, double labelling,
                              double drifting) {
  const double sum = sampling + labelling + drifting;
  return {
      .drift = residual.drift(),
      .drift_is_large = residual.is_large(),
      .variance = {
          .sample_size = sampling / sum, .labelled_set = labelling / sum, .drift = drifting / sum}};
}

/// About the variance of a share under Dirichlet's uniform distribution.
inline double uniform_share_variance(Index classes) {
  return 1 / static_cast<double>(classes * classes);
}

}  // namespace ordq::bayes
