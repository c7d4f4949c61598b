#include "infer/interval.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ordq {

int replicates_for(double level) {
  return std::max(kReplicates, static_cast<int>(std::lround(10 / (1 - level))));
}

void set_interval(SampleEstimate& estimate, const Matrix& replicates, const Matrix& pseudo_effects,
                  double level) {
  // The k-th of B order statistics estimates the quantile k / (B + 1).
  const double tail = (1 - level) / 2;
  const auto outside = static_cast<Index>(static_cast<double>(replicates.rows() + 1) * tail);
  // At another level, an empty cell may hold -ln(tail) items.
  const double scale = std::log(tail) / std::log((1 - kUsualLevel) / 2);
  // A lower bound on the effect, as a solver at the simplex's boundary may not move at all.
  const double pseudo_share = kPseudoItems / (estimate.worth() + kPseudoItems);
  estimate.low = estimate.high = estimate.shares;
  for (Index j = 0; j < replicates.cols(); ++j) {
    Vector values = replicates.col(j);
    std::ranges::sort(span_of(values));
    const double share = estimate.shares[j];
    const double below =
        std::hypot(std::max(share - values[outside - 1], 0.0),
                   scale * std::max(-pseudo_effects.col(j).minCoeff(), pseudo_share * share));
    const double above =
        std::hypot(std::max(values[values.size() - outside] - share, 0.0),
                   scale * std::max(pseudo_effects.col(j).maxCoeff(), pseudo_share * (1 - share)));
    estimate.low[j] = std::max(share - below, 0.0);
    estimate.high[j] = std::max(std::min(share + above, 1.0), share);
  }
}

Matrix class_contrasts(const Matrix& response) {
  return response.colwise() - response.rowwise().mean();
}

void warn_of_size(SampleEstimate& estimate) {
  const double enough = std::max(30.0, 3.0 * count_of(estimate.shares));
  if (estimate.size < enough) {
    estimate.warnings.push_back(
        fmt::format("it has only {:g} {}, so its estimate cannot be trusted", estimate.size,
                    estimate.size == 1 ? "item" : "items"));
  } else if (estimate.worth() < enough) {
    estimate.warnings.push_back(fmt::format(
        "its weights leave an effective size of only {:.3g}, so its estimate cannot be trusted",
        estimate.worth()));
  }
}

void warn_of_termination(SampleEstimate& estimate, Termination stop) {
  if (stop == Termination::kStepLimit)
    estimate.warnings.emplace_back("the method reached its limit of steps");
  if (stop == Termination::kFallback)
    estimate.warnings.emplace_back(
        "the method has no solution for it and fell back to a default, which cannot be trusted");
}

}  // namespace ordq
