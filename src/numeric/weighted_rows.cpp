#include "numeric/weighted_rows.hpp"

#include "numeric/kernels.hpp"

namespace ordq {
namespace {

template <class Real>
Real unless_negligible(double value) {
  return static_cast<Real>(value < kernels::kNegligible<Real> ? 0 : value);
}

/// Writes four rows into a tile, from `first` on.
template <class Real>
void transpose_four(const std::array<const Real*, 4>& rows, Index columns, Real* first) {
  constexpr Index kRows = kernels::kTileRows<Real>;
  using Four = Eigen::Matrix<Real, 4, 1>;
  for (Index j = 0; columns < 4 && j < columns; ++j) {
    for (Index k = 0; k < 4; ++k) first[j * kRows + k] = rows[k][j];
  }
  for (Index next = 0; columns >= 4 && next < columns; next += 4) {
    const Index j = std::min(next, columns - 4);  // The last block may overlap the one before.
    Eigen::Matrix<Real, 4, 4> block;
#pragma GCC unroll 4
    for (Index k = 0; k < 4; ++k) block.col(k) = Four::Map(rows[k] + j);
    block.transposeInPlace();
#pragma GCC unroll 4
    for (Index k = 0; k < 4; ++k) Four::Map(first + (j + k) * kRows) = block.col(k);
  }
}

}  // namespace

template <class Real>
auto WeightedRows<Real>::rounded(MatrixView matrix) -> Rows {
  return matrix.unaryExpr([](double value) { return unless_negligible<Real>(value); });
}

template <class Real>
void WeightedRows<Real>::assign(const Eigen::Ref<const Rows>& matrix, ItemsView chosen,
                                std::span<const double> weights) {
  constexpr Index kRows = kernels::kTileRows<Real>;
  constexpr Index kRowsAhead = 16;  // Rows are read in random order, so they are prefetched.
  const Index columns = matrix.cols();
  const Index count = count_of(chosen);
  const Index rows = std::max<Index>(1, (count + kRows - 1) / kRows) * kRows;
  weights_.assign(weights.begin(), weights.end());
  weights_.resize(rows, 0);
  // It only grows, and rows of weight 0 may keep what an earlier sample left.
  tiles_.resize(std::max(tiles_.size(), rows * columns * sizeof(Real) / sizeof(CacheLine)));
  mix_.resize(columns);
  scratch_.resize(columns);
  const auto row_at = [&](Index i) { return matrix.row(chosen[std::min(i, count - 1)]).data(); };
  for (Index i = 0; i < count; i += 4) {
    for (Index soon = i + kRowsAhead; soon < i + kRowsAhead + 4; ++soon) {
      for (const Index column : {Index{0}, columns / 2, columns - 1})
        __builtin_prefetch(row_at(soon) + column);
    }
    transpose_four<Real>(
        {row_at(i), row_at(i + 1), row_at(i + 2), row_at(i + 3)}, columns,
        reinterpret_cast<Real*>(tiles_.data()) + (i - i % kRows) * columns + i % kRows);
  }
}

template <class Real>
void WeightedRows<Real>::support(const Vector& mix, Vector& result) const {
  constexpr Index kRowsAtOnce = 4096;  // Longer sums would lose digits in single precision.
  result.setZero(mix.size());
  std::ranges::transform(span_of(mix), mix_.begin(),
                         [](double share) { return unless_negligible<Real>(share); });
  for (Index first = 0; first < std::ssize(weights_); first += kRowsAtOnce) {
    kernels::add_support(kernels::Mixture<Real>{
        .tiles = reinterpret_cast<const Real*>(tiles_.data()) + first * mix.size(),
        .weights =
            std::span(weights_).subspan(first, std::min(kRowsAtOnce, std::ssize(weights_) - first)),
        .mix = mix_,
        .scratch = reinterpret_cast<Real*>(scratch_.data()),
        .support = result.data()});
  }
}

template class WeightedRows<float>;
template class WeightedRows<double>;

}  // namespace ordq
