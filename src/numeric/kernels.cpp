#include "numeric/kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "numeric/instruction_sets.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/kernels.cpp"
#include <hwy/foreach_target.h>  // Must precede the other Highway headers.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ordq::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <Size kLanes>
using Tag = hn::CappedTag<double, kLanes>;
constexpr Size kWidth = hn::MaxLanes(Tag<kMostLanes>());

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector types' attributes.

/// One block of C, held in registers during the loop over the depth.
template <Size kLanes, Size kRows, Size kVectors>
HWY_INLINE void multiply_block(const Product& p, Size row, Size column) {
  const Tag<kLanes> tag;
  hn::Vec<Tag<kLanes>> sums[kRows][kVectors];
  double* c = p.c + row * p.c_stride + column;
  for (Size i = 0; i < kRows; ++i) {
    for (Size v = 0; v < kVectors; ++v)
      sums[i][v] = hn::LoadU(tag, c + i * p.c_stride + v * kLanes);
  }
  const double* a = p.a + row * p.a_row_stride;
  const double* b = p.b + column;
  for (Size k = 0; k < p.depth; ++k, a += p.a_depth_stride, b += p.b_stride) {
    for (Size i = 0; i < kRows; ++i) {
      const auto factor = hn::Set(tag, a[i * p.a_row_stride]);
      for (Size v = 0; v < kVectors; ++v) {
        sums[i][v] = hn::MulAdd(factor, hn::LoadU(tag, b + v * kLanes), sums[i][v]);
      }
    }
  }
  for (Size i = 0; i < kRows; ++i) {
    for (Size v = 0; v < kVectors; ++v)
      hn::StoreU(sums[i][v], tag, c + i * p.c_stride + v * kLanes);
  }
}

template <Size kLanes, Size kVectors>
void multiply_panel(const Product& p, Size column) {
  constexpr Size kRows = kVectors == 1 ? 8 : 4;  // Enough independent sums to hide FMA latency.
  Size row = 0;
  for (; row + kRows <= p.rows; row += kRows) {
    multiply_block<kLanes, kRows, kVectors>(p, row, column);
  }
  for (; row + 2 <= p.rows; row += 2) multiply_block<kLanes, 2, kVectors>(p, row, column);
  if (row < p.rows) multiply_block<kLanes, 1, kVectors>(p, row, column);
}

/// Covers the columns from `column` on with the widest vectors that fit.
template <Size kLanes>
void multiply_columns(const Product& p, Size column) {
  for (; column + 3 * kLanes <= p.columns; column += 3 * kLanes) {
    multiply_panel<kLanes, 3>(p, column);
  }
  const Size vectors = (p.columns - column) / kLanes;
  if (vectors == 2) multiply_panel<kLanes, 2>(p, column);
  if (vectors == 1) multiply_panel<kLanes, 1>(p, column);
  if constexpr (kLanes > 1) multiply_columns<kLanes / 2>(p, column + vectors * kLanes);
}

void multiply_add(const Product& product) { multiply_columns<kWidth>(product, 0); }

/// Pays for wide rows only: the weights of a large vocabulary outgrow the cache.
template <Size kCount>
HWY_INLINE void prefetch([[maybe_unused]] const double* first) {
  if constexpr (kCount >= 4) {
    __builtin_prefetch(first);
    __builtin_prefetch(first + kCount - 1);
  }
}

/// Covers `kVectors` vectors of columns; b and c point at the first of them.
template <bool kTransposed, Size kLanes, Size kVectors>
void sparse_panel(const SparseBlock& s, Size width, const double* HWY_RESTRICT b,
                  double* HWY_RESTRICT c) {
  const Tag<kLanes> tag;
  constexpr Size kEntriesAhead = 16;
  const Size last = s.starts.back() - 1;
  const double* gathered = kTransposed ? c : b;
  const int* HWY_RESTRICT columns = s.columns;
  const double* HWY_RESTRICT values = s.values;
  for (Size row = 0; row + 1 < std::ssize(s.starts); ++row) {
    const Size end = s.starts[row + 1];
    hn::Vec<Tag<kLanes>> held[2][kVectors];  // A row of B, or two independent sums for one of C.
    for (Size v = 0; v < kVectors; ++v) {
      held[0][v] = hn::LoadU(tag, (kTransposed ? b : c) + row * width + v * kLanes);
      held[1][v] = hn::Zero(tag);
    }
    const auto add = [&](Size entry, Size turn) HWY_ATTR {
      const Size soon = columns[std::min(entry + kEntriesAhead, last)];
      prefetch<kLanes * kVectors>(gathered + soon * width);
      const auto value = hn::Set(tag, values[entry]);
      for (Size v = 0, at = columns[entry] * width; v < kVectors; ++v, at += kLanes) {
        if constexpr (kTransposed) {
          hn::StoreU(hn::MulAdd(value, held[0][v], hn::LoadU(tag, c + at)), tag, c + at);
        } else {
          held[turn][v] = hn::MulAdd(value, hn::LoadU(tag, b + at), held[turn][v]);
        }
      }
    };
    Size entry = s.starts[row];
    for (; entry + 2 <= end; entry += 2) {
      add(entry, 0);
      add(entry + 1, 1);
    }
    if (entry < end) add(entry, 0);
    for (Size v = 0; v < kVectors && !kTransposed; ++v)
      hn::StoreU(held[0][v] + held[1][v], tag, c + row * width + v * kLanes);
  }
}

template <bool kTransposed, Size kLanes>
void sparse_columns(const SparseBlock& s, Size width, const double* b, double* c, Size column) {
  for (; column + 3 * kLanes <= width; column += 3 * kLanes)
    sparse_panel<kTransposed, kLanes, 3>(s, width, b + column, c + column);
  const Size vectors = (width - column) / kLanes;
  if (vectors == 2) sparse_panel<kTransposed, kLanes, 2>(s, width, b + column, c + column);
  if (vectors == 1) sparse_panel<kTransposed, kLanes, 1>(s, width, b + column, c + column);
  if constexpr (kLanes > 1)
    sparse_columns<kTransposed, kLanes / 2>(s, width, b, c, column + vectors * kLanes);
}

void add_sparse_product(const SparseBlock& s, Size width, const double* b, double* c) {
  sparse_columns<false, kWidth>(s, width, b, c, 0);
}

void add_transposed_sparse_product(const SparseBlock& s, Size width, const double* b, double* c) {
  sparse_columns<true, kWidth>(s, width, b, c, 0);
}

// NOLINTEND(modernize-avoid-c-arrays)

const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace ordq::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ordq::kernels {

HWY_EXPORT(multiply_add);
HWY_EXPORT(add_sparse_product);
HWY_EXPORT(add_transposed_sparse_product);
HWY_EXPORT(instruction_set);

void multiply_add(const Product& product) { HWY_DYNAMIC_DISPATCH(multiply_add)(product); }

void add_sparse_product(const SparseBlock& s, Size width, const double* b, double* c) {
  HWY_DYNAMIC_DISPATCH(add_sparse_product)(s, width, b, c);
}

void add_transposed_sparse_product(const SparseBlock& s, Size width, const double* b, double* c) {
  HWY_DYNAMIC_DISPATCH(add_transposed_sparse_product)(s, width, b, c);
}

std::string instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace ordq::kernels
#endif
