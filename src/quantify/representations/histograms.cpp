#include "quantify/representations/histograms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "numeric/kernels.hpp"

namespace ordq {
namespace {

Reals equal_width_cuts(int bins, double low, double high) {
  Reals cuts;
  for (int i = 1; i < bins; ++i) cuts.push_back(low + (high - low) * i / bins);
  return cuts;
}

/// Midway between the neighbours at each quantile. Equal cuts leave empty bins.
Reals equal_count_cuts(int bins, Vector values) {
  std::ranges::sort(span_of(values));
  const auto size = static_cast<double>(values.size());
  Reals cuts;
  for (int i = 1; i < bins; ++i) {
    const auto above = static_cast<Index>(std::clamp(std::rint(size * i / bins), 1.0, size - 1));
    cuts.push_back((values[above - 1] + values[above]) / 2);
  }
  return cuts;
}

ItemRows bin_columns(const Matrix& values, const std::vector<Reals>& cuts) {
  const int bins = count_of(cuts.front()) + 1;
  Labels ones(values.rows() * cuts.size());
  constexpr Index kBlock = 128;  // These rows stay in the cache from one column to the next.
  const int width = count_of(cuts);
  Vector column;
  std::vector<int> ranks(kBlock);
  for (Index first = 0; first < values.rows(); first += kBlock) {
    for (int j = 0; j < width; ++j) {
      column = values.col(j).segment(first, std::min(kBlock, values.rows() - first));
      kernels::rank(cuts[j], span_of(column), ranks.data());
      for (Index i = 0; i < column.size(); ++i) ones[(first + i) * width + j] = j * bins + ranks[i];
    }
  }
  return {Index{bins} * width, std::move(ones), width};
}

Representation histograms_of(const Params& params, Matrix Scores::* points) {
  const int bins = params.integer("bins");
  const bool by_width = params.word("binning") == "width";
  const bool of_posteriors = points == &Scores::posteriors;
  const auto cuts_of = [=](const Vector& values) {
    if (!by_width) return equal_count_cuts(bins, values);
    return of_posteriors ? equal_width_cuts(bins, 0, 1)
                         : equal_width_cuts(bins, values.minCoeff(), values.maxCoeff());
  };
  const auto learn = [=](const Labelled& labelled) -> FittedRepresentation {
    const Matrix& values = labelled.scores.*points;
    std::vector<Reals> cuts(of_posteriors && values.cols() == 2 ? 1 : values.cols());
    for (int j = 0; j < count_of(cuts); ++j) cuts[j] = cuts_of(values.col(j));
    return [cuts, points](const Scores& scores) { return bin_columns(scores.*points, cuts); };
  };
  return {.name = fmt::format("histograms {} {}", bins, params.word("binning")), .learn = learn};
}

}  // namespace

ParamTable histogram_params() {
  return {integer_param("bins", 8, {.low = 2, .high = 1000}, "bins for each posterior or feature"),
          choice_param("binning", {"width", "count"},
                       "bins of equal width, or with equally many labelled items")};
}

Representation histograms(const Params& params) {
  return histograms_of(params, &Scores::posteriors);
}

Representation feature_histograms(const Params& params) {
  return histograms_of(params, &Scores::features);
}

}  // namespace ordq
