#include "apply/interval.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ordq {

void set_interval(SampleEstimate& estimate, const Matrix& replicates) {
  // The k-th of B values has k / (B + 1) below it.
  const Index outside = (replicates.rows() + 1) / 40;
  estimate.low = estimate.high = estimate.shares;
  for (Index j = 0; j < replicates.cols(); ++j) {
    Vector values = replicates.col(j);
    std::ranges::sort(span_of(values));
    estimate.low[j] = std::clamp(values[outside - 1], 0.0, estimate.shares[j]);
    estimate.high[j] = std::max(std::min(values[values.size() - outside], 1.0), estimate.shares[j]);
  }
}

void warn_of_size(SampleEstimate& estimate, bool converged) {
  if (estimate.size < std::max(30.0, 3.0 * count_of(estimate.shares)))
    estimate.warnings.push_back(
        fmt::format("it has only {:g} {}, so its estimate cannot be trusted", estimate.size,
                    estimate.size == 1 ? "item" : "items"));
  if (!converged) estimate.warnings.emplace_back("the method reached its limit of steps");
}

}  // namespace ordq
