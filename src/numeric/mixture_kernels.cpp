// The EM step, in both precisions.

#include "numeric/kernels.hpp"

#include <algorithm>

#include "numeric/instruction_sets.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/mixture_kernels.cpp"
#include <hwy/foreach_target.h>  // Must precede the other Highway headers.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ordq::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector types' attributes.

template <Size kCount, Size kLine, class Real>
HWY_INLINE void fetch_lines(const Real* first) {
  for (Size at = 0; at < kCount; at += kLine) __builtin_prefetch(first + at);
}

/// Each tile is read twice: for its denominators, and then, from the L1 cache, for the sums, while
/// the next one is prefetched.
template <class Real>
HWY_INLINE void sweep_tiles(const Mixture<Real>& m) {
  constexpr Size kRows = kTileRows<Real>;
  constexpr Size kLine = kRows / 4;  // The numbers in a cache line.
  const hn::CappedTag<Real, kLine> tag;
  using Lanes = hn::Vec<decltype(tag)>;
  constexpr Size kLanes = hn::MaxLanes(tag);
  constexpr Size kVectors = std::min<Size>(8, kRows / kLanes);  // Enough to hide FMA latency.
  const Size columns = std::ssize(m.mix);
  const Real* HWY_RESTRICT mix = m.mix.data();
  Real* HWY_RESTRICT sums = m.scratch;
  const Lanes least = hn::Set(tag, kNegligible<Real> * kNegligible<Real>);
  for (Size j = 0; j < columns; ++j) hn::Store(hn::Zero(tag), tag, sums + j * kLanes);
  for (Size row = 0; row < std::ssize(m.weights); row += kVectors * kLanes) {
    const Real* HWY_RESTRICT first = m.tiles + (row - row % kRows) * columns + row % kRows;
    const Size next_tile = row + kRows < std::ssize(m.weights) ? kRows * columns : 0;
    Lanes ratios[kVectors];
    for (Size v = 0; v < kVectors; ++v)
      ratios[v] = hn::Load(tag, first + v * kLanes) * hn::Set(tag, mix[0]);
    for (Size j = 1; j < columns; ++j) {
      const Lanes share = hn::Set(tag, mix[j]);
      for (Size v = 0; v < kVectors; ++v)
        ratios[v] = hn::MulAdd(hn::Load(tag, first + j * kRows + v * kLanes), share, ratios[v]);
    }
    for (Size v = 0; v < kVectors; ++v) {
      const Lanes weight = hn::LoadU(tag, &m.weights[row + v * kLanes]);
      ratios[v] = hn::IfThenElseZero(ratios[v] > least, weight / ratios[v]);
    }
    for (Size j = 0; j < columns; ++j) {
      const Real* column = first + j * kRows;
      fetch_lines<kVectors * kLanes, kLine>(column + next_tile);
      Lanes even = hn::Load(tag, sums + j * kLanes);
      Lanes odd = hn::Load(tag, column + kLanes) * ratios[1];
      for (Size v = 0; v < kVectors; v += 2) {
        even = hn::MulAdd(hn::Load(tag, column + v * kLanes), ratios[v], even);
        if (v > 0) odd = hn::MulAdd(hn::Load(tag, column + (v + 1) * kLanes), ratios[v + 1], odd);
      }
      hn::Store(even + odd, tag, sums + j * kLanes);
    }
  }
  for (Size j = 0; j < columns; ++j)
    m.support[j] += hn::GetLane(hn::SumOfLanes(tag, hn::Load(tag, sums + j * kLanes)));
}

/// With few columns, a vector of rows and all sums fit into the registers, so a tile is read once.
template <Size kColumns>
void sweep_in_registers(const Mixture<float>& m) {
  constexpr Size kRows = kTileRows<float>;
  const hn::CappedTag<float, kRows / 4> tag;
  using Lanes = hn::Vec<decltype(tag)>;
  constexpr Size kLanes = hn::MaxLanes(tag);
  const Lanes least = hn::Set(tag, kNegligible<float> * kNegligible<float>);
  Lanes mix[kColumns];
  Lanes sums[kColumns];
  for (Size j = 0; j < kColumns; ++j) {
    mix[j] = hn::Set(tag, m.mix[j]);
    sums[j] = hn::Zero(tag);
  }
  for (Size tile = 0; tile < std::ssize(m.weights); tile += kRows) {
    for (Size row = 0; row < kRows; row += kLanes) {
      const float* first = m.tiles + tile * kColumns + row;
      Lanes values[kColumns];
      for (Size j = 0; j < kColumns; ++j) values[j] = hn::Load(tag, first + j * kRows);
      Lanes halves[2] = {values[0] * mix[0], values[1] * mix[1]};
      for (Size j = 2; j < kColumns; ++j)
        halves[j % 2] = hn::MulAdd(values[j], mix[j], halves[j % 2]);
      const Lanes total = halves[0] + halves[1];
      const Lanes ratio =
          hn::IfThenElseZero(total > least, hn::LoadU(tag, &m.weights[tile + row]) / total);
      for (Size j = 0; j < kColumns; ++j) sums[j] = hn::MulAdd(values[j], ratio, sums[j]);
    }
  }
  for (Size j = 0; j < kColumns; ++j) m.support[j] += hn::GetLane(hn::SumOfLanes(tag, sums[j]));
}

template <Size kMostColumns>
HWY_INLINE void sweep(const Mixture<float>& mixture) {
  if constexpr (kMostColumns < 2) {
    sweep_tiles(mixture);
  } else if (std::ssize(mixture.mix) == kMostColumns) {
    sweep_in_registers<kMostColumns>(mixture);
  } else {
    sweep<kMostColumns - 1>(mixture);
  }
}

/// Only AVX-512 has enough registers.
void add_single_support(const Mixture<float>& mixture) {
  sweep<HWY_MAX_BYTES == 64 ? 12 : 0>(mixture);
}
void add_double_support(const Mixture<double>& mixture) { sweep_tiles(mixture); }

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace
}  // namespace ordq::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ordq::kernels {

HWY_EXPORT(add_single_support);
HWY_EXPORT(add_double_support);

void add_support(const Mixture<float>& mixture) {
  HWY_DYNAMIC_DISPATCH(add_single_support)(mixture);
}

void add_support(const Mixture<double>& mixture) {
  HWY_DYNAMIC_DISPATCH(add_double_support)(mixture);
}

}  // namespace ordq::kernels
#endif
