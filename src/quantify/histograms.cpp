#include "quantify/histograms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "numeric/ranks.hpp"

namespace ordq {
namespace {

Reals equal_width_cuts(int bins) {
  Reals cuts;
  for (int i = 1; i < bins; ++i) cuts.push_back(static_cast<double>(i) / bins);
  return cuts;
}

/// Midway between the neighbours at each quantile. Equal cuts leave empty bins.
Reals equal_count_cuts(int bins, Vector values) {
  std::ranges::sort(std::span(values.data(), values.size()));
  const auto size = static_cast<double>(values.size());
  Reals cuts;
  for (int i = 1; i < bins; ++i) {
    const auto above = static_cast<Index>(std::clamp(std::rint(size * i / bins), 1.0, size - 1));
    cuts.push_back((values[above - 1] + values[above]) / 2);
  }
  return cuts;
}

ItemRows bin_posteriors(const Matrix& posteriors, const std::vector<Reals>& cuts) {
  const int bins = count_of(cuts.front()) + 1;
  Labels ones(posteriors.rows() * cuts.size());
  for (int j = 0; j < count_of(cuts); ++j) {
    const Items own = ranks_among(cuts[j], posteriors.col(j));
    for (std::size_t i = 0; i < own.size(); ++i) ones[i * cuts.size() + j] = j * bins + own[i];
  }
  return {Index{bins} * count_of(cuts), std::move(ones), count_of(cuts)};
}

}  // namespace

ParamTable histogram_params() {
  return {integer_param("bins", 8, {.low = 2, .high = 1000}, "bins for each posterior"),
          choice_param("binning", {"width", "count"},
                       "bins of equal width, or with equally many labelled items")};
}

Embedding histograms(const Params& params) {
  const int bins = params.integer("bins");
  const bool by_width = params.word("binning") == "width";
  const auto learn = [=](const Labelled& labelled) -> Embed {
    std::vector<Reals> cuts(labelled.classes() == 2 ? 1 : labelled.classes());
    for (int j = 0; j < count_of(cuts); ++j) {
      cuts[j] = by_width ? equal_width_cuts(bins)
                         : equal_count_cuts(bins, labelled.scores.posteriors.col(j));
    }
    return [cuts](const Scores& scores) { return bin_posteriors(scores.posteriors, cuts); };
  };
  return {.name = fmt::format("histograms {} {}", bins, params.word("binning")), .learn = learn};
}

}  // namespace ordq
