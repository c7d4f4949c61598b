#include "workflow/fit/survey_weights.hpp"

#include <algorithm>
#include <cmath>

namespace ordq {

bool rests_on_response(const Method& method) {
  return !method.trusts_scores && !method.revisits_rows;
}

Items resampled_by_weight(const Strata& strata) {
  const Vector counts = count_of(strata.labels) * strata.shares();
  Items drawn;
  for (int label = 0; const Items& members : items_by_label(strata.labels, strata.classes)) {
    const Vector weights = vector_of(pick(strata.weights, members));
    const double step = weights.sum() / std::max(std::rint(counts[label++]), 1.0);
    double due = 0.5;
    for (Index i = 0; i < weights.size(); ++i) {
      for (due += weights[i] / step; due >= 1; --due) drawn.push_back(members[i]);
    }
  }
  std::ranges::sort(drawn);
  return drawn;
}

}  // namespace ordq
