// The sums of a kernel density estimate.

#include "numeric/kernels.hpp"

#include <algorithm>
#include <limits>

#include "numeric/instruction_sets.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/gaussian_kernels.cpp"
#include <hwy/foreach_target.h>  // Must precede the other Highway headers.

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ordq::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, 16>;
using Lanes = hn::Vec<Tag>;
constexpr Size kLanes = hn::MaxLanes(Tag());
constexpr Size kVectors = 4;
constexpr Size kChunkPoints = 32;

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector types' attributes.

/// Sums of squared differences, since |x|^2 - 2xy + |y|^2 would cancel in single precision.
template <Size kPoints>
HWY_INLINE void square_distances(const float* rows, const float* points, Size width,
                                 Lanes (*squares)[kVectors]) {
  const Tag tag;
  Lanes sums[kPoints][kVectors];
  for (auto& own : sums) std::fill_n(own, kVectors, hn::Zero(tag));
  for (Size j = 0; j < width; ++j, rows += kTileRows<float>) {
    for (Size v = 0; v < kVectors; ++v) {
      const Lanes coordinates = hn::LoadU(tag, rows + v * kLanes);
      for (Size p = 0; p < kPoints; ++p) {
        const Lanes gaps = coordinates - hn::Set(tag, points[p * width + j]);
        sums[p][v] = hn::MulAdd(gaps, gaps, sums[p][v]);
      }
    }
  }
  for (Size p = 0; p < kPoints; ++p) {
    for (Size v = 0; v < kVectors; ++v) squares[p][v] = sums[p][v];
  }
}

/// The sums are rescaled whenever a chunk of points brings a nearer one.
void sum_gaussians(const Gaussians& g) {
  const Tag tag;
  const auto decay = [&](Lanes nearest, Lanes square) HWY_ATTR {
    return hn::Exp(tag, hn::Max(nearest - square, hn::Set(tag, -40.0F)));
  };
  Lanes squares[kChunkPoints][kVectors];
  for (Size row = 0; row < kTileRows<float>; row += kVectors * kLanes) {
    Lanes nearest[kVectors];
    Lanes sums[kVectors];
    std::fill_n(nearest, kVectors, hn::Set(tag, std::numeric_limits<float>::max()));
    std::fill_n(sums, kVectors, hn::Zero(tag));
    for (Size first = 0; first < g.count; first += kChunkPoints) {
      const Size count = std::min(kChunkPoints, g.count - first);
      const float* points = g.points + first * g.width;
      Size p = 0;
      for (; p + 2 <= count; p += 2)
        square_distances<2>(g.tile + row, points + p * g.width, g.width, squares + p);
      if (p < count) square_distances<1>(g.tile + row, points + p * g.width, g.width, squares + p);
      for (Size v = 0; v < kVectors; ++v) {
        Lanes least = nearest[v];
        for (p = 0; p < count; ++p) least = hn::Min(least, squares[p][v]);
        Lanes sum = hn::Zero(tag);
        for (p = 0; p < count; ++p) sum += decay(least, squares[p][v]);
        sums[v] = hn::MulAdd(sums[v], decay(least, nearest[v]), sum);
        nearest[v] = least;
      }
    }
    for (Size v = 0; v < kVectors; ++v) {
      hn::StoreU(nearest[v], tag, g.nearest + row + v * kLanes);
      hn::StoreU(sums[v], tag, g.sums + row + v * kLanes);
    }
  }
}

void gaussian_exponents(const Gaussians& g, double* exponents) {
  Lanes squares[1][kVectors];
  float stored[kVectors * kLanes];
  for (Size row = 0; row < kTileRows<float>; row += kVectors * kLanes) {
    for (Size p = 0; p < g.count; ++p) {
      square_distances<1>(g.tile + row, g.points + p * g.width, g.width, squares);
      for (Size v = 0; v < kVectors; ++v) hn::StoreU(squares[0][v], Tag(), stored + v * kLanes);
      for (Size i = 0; i < kVectors * kLanes; ++i)
        exponents[p * kTileRows<float> + row + i] = -stored[i];
    }
  }
}

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace
}  // namespace ordq::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ordq::kernels {

HWY_EXPORT(sum_gaussians);
HWY_EXPORT(gaussian_exponents);

void sum_gaussians(const Gaussians& gaussians) { HWY_DYNAMIC_DISPATCH(sum_gaussians)(gaussians); }

void gaussian_exponents(const Gaussians& gaussians, double* exponents) {
  HWY_DYNAMIC_DISPATCH(gaussian_exponents)(gaussians, exponents);
}

}  // namespace ordq::kernels
#endif
