// Exponentials, and the loss of logistic regression.

#include "numeric/kernels.hpp"

#include <algorithm>
#include <numbers>

#include "numeric/instruction_sets.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/softmax_kernels.cpp"
#include <hwy/foreach_target.h>  // Must precede the other Highway headers.

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ordq::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, kMostLanes>;
using Lanes = hn::Vec<Tag>;
constexpr Size kLanes = hn::MaxLanes(Tag());

// NOLINTBEGIN(modernize-avoid-c-arrays): they are plain buffers for vector loads.

/// For x <= 0. With x = n ln 2 + r, it is 2^n times the Taylor series of exp(r). Highway's own
/// takes twice as long, as it serves any argument.
HWY_INLINE Lanes exponential(Lanes x) {
  constexpr double kLowest = -700;  // Keeps results clear of slow subnormal numbers.
  // Adding it rounds to an integer, and leaves the exponent field of 2^n in the lowest bits.
  constexpr double kRounder = 0x1.8p52 + 1023;
  // ln 2 in two parts, of which the first has so few digits that its product with n is exact.
  constexpr double kLn2High = 0x1.62e42fee00000p-1;  // NOLINT(modernize-use-std-numbers)
  constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
  const Tag tag;
  const auto of = [&](double value) HWY_ATTR { return hn::Set(tag, value); };
  x = hn::Max(x, of(kLowest));
  const Lanes rounded = hn::MulAdd(x, of(std::numbers::log2e), of(kRounder));
  const Lanes n = rounded - of(kRounder);
  const Lanes r = hn::NegMulAdd(n, of(kLn2Low), hn::NegMulAdd(n, of(kLn2High), x));
  const Lanes square = r * r;
  Lanes even = of(1.0 / 479'001'600);  // 12!
  for (const double factorial : {3'628'800, 40'320, 720, 24, 2, 1})
    even = hn::MulAdd(even, square, of(1 / factorial));
  Lanes odd = of(1.0 / 39'916'800);
  for (const double factorial : {362'880, 5040, 120, 6, 1})
    odd = hn::MulAdd(odd, square, of(1 / factorial));
  const auto power = hn::ShiftLeft<52>(hn::BitCast(hn::RebindToUnsigned<Tag>(), rounded));
  return hn::MulAdd(r, odd, even) * hn::BitCast(tag, power);
}

void exponentiate(double* values, Size count) {
  const auto apply = [&](double* first) HWY_ATTR {
    hn::StoreU(exponential(hn::LoadU(Tag(), first)), Tag(), first);
  };
  Size i = 0;
  for (; i + kLanes <= count; i += kLanes) apply(values + i);
  double rest[kLanes] = {};
  std::copy(values + i, values + count, rest);
  apply(rest);
  std::copy(rest, rest + (count - i), values + i);
}

/// The block is transposed, so that items lie across the lanes however few the classes are.
double cross_entropy(const CrossEntropy& e) {
  constexpr Size kRows = kMostLossRows;
  const Tag tag;
  const Size first_class = e.classes - e.outputs;
  const Size padded = (e.rows + kLanes - 1) / kLanes * kLanes;
  double* HWY_RESTRICT odds = e.scratch;
  double weights[kRows] = {};
  double of_label[kRows] = {};
  double factors[kRows];
  std::fill_n(odds, first_class * kRows, 0);
  for (Size i = 0; i < padded; ++i) {
    const double* row = e.values + std::min(i, e.rows - 1) * e.stride;
    for (Size k = 0; k < e.outputs; ++k) odds[(first_class + k) * kRows + i] = row[k];
  }
  for (Size i = 0; i < e.rows; ++i) {
    weights[i] = e.weights[i];
    of_label[i] = odds[e.labels[i] * kRows + i];
  }
  Lanes loss = hn::Zero(tag);
  for (Size i = 0; i < padded; i += kLanes) {
    Lanes most = hn::LoadU(tag, odds + i);
    for (Size j = 1; j < e.classes; ++j) most = hn::Max(most, hn::LoadU(tag, odds + j * kRows + i));
    Lanes sum = hn::Zero(tag);
    for (Size j = 0; j < e.classes; ++j) {
      double* own = odds + j * kRows + i;
      const Lanes odd = exponential(hn::LoadU(tag, own) - most);
      hn::StoreU(odd, tag, own);
      sum += odd;
    }
    const Lanes weight = hn::LoadU(tag, weights + i);
    loss = hn::MulAdd(weight, hn::Log(tag, sum) + (most - hn::LoadU(tag, of_label + i)), loss);
    hn::StoreU(weight / sum, tag, factors + i);
  }
  for (Size i = 0; i < e.rows; ++i) {
    double* row = e.values + i * e.stride;
    for (Size k = 0; k < e.outputs; ++k) row[k] = factors[i] * odds[(first_class + k) * kRows + i];
    if (e.labels[i] >= first_class) row[e.labels[i] - first_class] -= weights[i];
  }
  return hn::GetLane(hn::SumOfLanes(tag, loss));
}

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace
}  // namespace ordq::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ordq::kernels {

HWY_EXPORT(exponentiate);
HWY_EXPORT(cross_entropy);

void exponentiate(std::span<double> values) {
  HWY_DYNAMIC_DISPATCH(exponentiate)(values.data(), std::ssize(values));
}

double cross_entropy(const CrossEntropy& block) {
  return HWY_DYNAMIC_DISPATCH(cross_entropy)(block);
}

}  // namespace ordq::kernels
#endif
