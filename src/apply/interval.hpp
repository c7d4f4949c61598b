#pragma once

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/types.hpp"

namespace ordq {

/// What `estimate` and `unfold` say of one sample.
struct SampleEstimate {
  std::string name{};
  double size = 0;
  Vector shares{};
  Vector low{};  ///< These bound a 95% interval; both are empty without one.
  Vector high{};
  Notices warnings{};
};

inline constexpr int kReplicates = 200;

/// Sets the interval to the middle 95% of the replicates, a row each, widened to hold the estimate.
void set_interval(SampleEstimate& estimate, const Matrix& replicates);

/// Warns where a sample is too small, or its solver did not converge.
void warn_of_size(SampleEstimate& estimate, bool converged);

}  // namespace ordq
