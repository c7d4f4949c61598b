#include "numeric/weighted_rows.hpp"

#include "numeric/kernels.hpp"

namespace ordq {
namespace {

template <class Real>
Real unless_negligible(double value) {
  return static_cast<Real>(value < kernels::kNegligible<Real> ? 0 : value);
}

}  // namespace

template <class Real>
void WeightedRows<Real>::assign(MatrixView matrix, ItemsView chosen,
                                std::span<const double> weights) {
  constexpr Index kRows = kernels::kTileRows<Real>;
  const Index columns = matrix.cols();
  const Index rows = std::max<Index>(1, (count_of(chosen) + kRows - 1) / kRows) * kRows;
  weights_.assign(weights.begin(), weights.end());
  weights_.resize(rows, 0);
  tiles_.assign(rows * columns * sizeof(Real) / sizeof(CacheLine), {});
  mix_.resize(columns);
  scratch_.resize(columns);
  auto* tiles = reinterpret_cast<Real*>(tiles_.data());
  for (Index i = 0; i < count_of(chosen); ++i) {
    Real* first = tiles + (i - i % kRows) * columns + i % kRows;
    const double* row = matrix.row(chosen[i]).data();
    for (Index j = 0; j < columns; ++j) first[j * kRows] = unless_negligible<Real>(row[j]);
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
