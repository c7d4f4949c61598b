#include "numeric/weighted_rows.hpp"

#include "numeric/kernels.hpp"

namespace ordq {

using kernels::kMostLanes;
using kernels::kTileRows;

void WeightedRows::assign(MatrixView matrix, ItemsView chosen, std::span<const double> weights) {
  static_assert(sizeof(CacheLine) == kMostLanes * sizeof(double));
  const Index columns = matrix.cols();
  const Index rows = std::max<Index>(1, (count_of(chosen) + kTileRows - 1) / kTileRows) * kTileRows;
  weights_.assign(weights.begin(), weights.end());
  weights_.resize(rows, 0);
  tiles_.assign(rows * columns / kMostLanes, {});
  scratch_.resize(columns);
  auto* tiles = reinterpret_cast<double*>(tiles_.data());
  for (Index i = 0; i < count_of(chosen); ++i) {
    double* first = tiles + (i - i % kTileRows) * columns + i % kTileRows;
    for (Index j = 0; j < columns; ++j) first[j * kTileRows] = matrix(chosen[i], j);
  }
}

void WeightedRows::support(const Vector& mix, Vector& result) const {
  result.resize(mix.size());
  kernels::mixture_support({.tiles = reinterpret_cast<const double*>(tiles_.data()),
                            .weights = weights_,
                            .mix = span_of(mix),
                            .scratch = reinterpret_cast<double*>(scratch_.data()),
                            .support = result.data()});
}

}  // namespace ordq
