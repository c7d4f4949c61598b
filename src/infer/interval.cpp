#include "infer/interval.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ordq {

void set_interval(SampleEstimate& estimate, const Matrix& replicates,
                  const Matrix& pseudo_effects) {
  // The k-th of B order statistics estimates the quantile k / (B + 1).
  const Index outside = (replicates.rows() + 1) / 40;
  // A lower bound on the effect, as a solver at the simplex's boundary may not move at all.
  const double pseudo_share = kPseudoItems / (estimate.size + kPseudoItems);
  estimate.low = estimate.high = estimate.shares;
  for (Index j = 0; j < replicates.cols(); ++j) {
    Vector values = replicates.col(j);
    std::ranges::sort(span_of(values));
    const double share = estimate.shares[j];
    const double below =
        std::hypot(std::max(share - values[outside - 1], 0.0),
                   std::max(-pseudo_effects.col(j).minCoeff(), pseudo_share * share));
    const double above =
        std::hypot(std::max(values[values.size() - outside] - share, 0.0),
                   std::max(pseudo_effects.col(j).maxCoeff(), pseudo_share * (1 - share)));
    estimate.low[j] = std::max(share - below, 0.0);
    estimate.high[j] = std::max(std::min(share + above, 1.0), share);
  }
}

Matrix class_contrasts(const Matrix& response) {
  return response.colwise() - response.rowwise().mean();
}

void warn_of_size(SampleEstimate& estimate, Termination stop) {
  if (estimate.size < std::max(30.0, 3.0 * count_of(estimate.shares)))
    estimate.warnings.push_back(
        fmt::format("it has only {:g} {}, so its estimate cannot be trusted", estimate.size,
                    estimate.size == 1 ? "item" : "items"));
  if (stop == Termination::kStepLimit)
    estimate.warnings.emplace_back("the method reached its limit of steps");
  if (stop == Termination::kFallback)
    estimate.warnings.emplace_back(
        "the method has no solution for it and fell back to a default, which cannot be trusted");
}

}  // namespace ordq
