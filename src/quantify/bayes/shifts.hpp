#pragma once

// A solver for each assumption on how a sample differs from the labelled set.

#include "quantify/method.hpp"

namespace ordq::bayes {

/// Only the shares change. Their prior is Dirichlet's uniform one, times a normal density for the
/// second differences.
Solver under_prior_shift(const Params& params, const Response& response);

/// The class-conditional distributions may change too. The rows must end in the calibrated
/// posteriors and their Gini impurity, as `linked_posteriors` makes them under `shift=auto`.
Solver under_drift(const Params& params, const Response& response);

/// The labelled set and the sample are random draws from one corpus.
Solver without_shift(const Params& params, const Response& response);

/// From three variances in any one unit.
inline std::vector<VarianceSource> variance_sources(double sampling, double labelling,
                                                    double drift) {
  const double sum = sampling + labelling + drift;
  return {
      {"sample_size", sampling / sum}, {"labelled_set", labelling / sum}, {"drift", drift / sum}};
}

}  // namespace ordq::bayes
