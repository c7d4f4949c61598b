// The kernels on short rows.

#include "numeric/kernels.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/instruction_sets.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/row_kernels.cpp"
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

template <Size kLanes>
void sum_columns(const double* matrix, std::span<const int> rows, std::span<double> sum,
                 Size column) {
  const Tag<kLanes> tag;
  const Size width = std::ssize(sum);
  const Size count = std::ssize(rows);
  for (; column + kLanes <= width; column += kLanes) {
    const double* first = matrix + column;
    hn::Vec<Tag<kLanes>> sums[4] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    Size i = 0;
    for (; i + 4 <= count; i += 4) {
      for (Size u = 0; u < 4; ++u) sums[u] += hn::LoadU(tag, first + rows[i + u] * width);
    }
    for (; i < count; ++i) sums[0] += hn::LoadU(tag, first + rows[i] * width);
    hn::StoreU((sums[0] + sums[1]) + (sums[2] + sums[3]), tag, &sum[column]);
  }
  if constexpr (kLanes > 1) sum_columns<kLanes / 2>(matrix, rows, sum, column);
}

void sum_rows(const double* matrix, std::span<const int> rows, std::span<double> sum) {
  sum_columns<kWidth>(matrix, rows, sum, 0);
}

void count_rows(const std::uint8_t* matrix, std::span<const int> rows, std::span<int> counts) {
  constexpr Size kLine = 64;
  constexpr Size kRowsAtOnce = 255;  // No byte can overflow.
  const hn::CappedTag<std::uint8_t, kLine> tag;
  constexpr Size kLanes = hn::MaxLanes(tag);
  const Size width = std::ssize(counts);
  for (Size first = 0; first < std::ssize(rows); first += kRowsAtOnce) {
    for (Size column = 0; column < width; column += kLine) {
      hn::Vec<decltype(tag)> sums[kLine / kLanes];
      for (auto& sum : sums) sum = hn::Zero(tag);
      for (const int row : rows.subspan(first, std::min(kRowsAtOnce, std::ssize(rows) - first))) {
        for (Size v = 0; v < kLine / kLanes; ++v)
          sums[v] += hn::LoadU(tag, matrix + row * width + column + v * kLanes);
      }
      std::uint8_t bytes[kLine];
      for (Size v = 0; v < kLine / kLanes; ++v) hn::StoreU(sums[v], tag, bytes + v * kLanes);
      for (Size j = 0; j < kLine; ++j) counts[column + j] += bytes[j];
    }
  }
}

void add_dots(const double* matrix, std::span<const int> rows, std::span<const double> weights,
              double* sums) {
  const Tag<kWidth> tag;
  const Size width = std::ssize(weights);
  for (const int number : rows) {
    const double* row = matrix + number * width;
    hn::Vec<Tag<kWidth>> parts[4] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    const auto add = [&](Size part, Size column) HWY_ATTR {
      parts[part] =
          hn::MulAdd(hn::LoadU(tag, row + column), hn::LoadU(tag, &weights[column]), parts[part]);
    };
    Size j = 0;
    for (; j + 4 * kWidth <= width; j += 4 * kWidth) {
      for (Size u = 0; u < 4; ++u) add(u, j + u * kWidth);
    }
    for (; j + kWidth <= width; j += kWidth) add(0, j);
    double sum = hn::GetLane(hn::SumOfLanes(tag, (parts[0] + parts[1]) + (parts[2] + parts[3])));
    for (; j < width; ++j) sum += row[j] * weights[j];
    *sums++ += sum;
  }
}

void scale_rows(const double* matrix, std::span<const double> factors, Size width, double* scaled) {
  const Tag<4> tag;  // The step of a padded width.
  constexpr Size kLanes = hn::MaxLanes(tag);
  for (const double factor : factors) {
    Size j = 0;
    for (; j + kLanes <= width; j += kLanes)
      hn::StoreU(hn::Set(tag, factor) * hn::LoadU(tag, matrix + j), tag, scaled + j);
    for (; j < width; ++j) scaled[j] = factor * matrix[j];
    matrix += width;
    scaled += width;
  }
}

bool lift_negatives(std::span<double> values, const double* covariance) {
  const Tag<kWidth> tag;
  const Size size = std::ssize(values);
  double* HWY_RESTRICT x = values.data();
  bool has_moved = false;
  for (Size i = 0; i < size; ++i) {
    const double* HWY_RESTRICT row = covariance + i * size;
    if (const bool can_rise = x[i] < 0 && row[i] > 0; !can_rise) continue;
    has_moved = true;
    const double step = -x[i] / row[i];
    Size j = 0;
    for (; j + kWidth <= size; j += kWidth)
      hn::StoreU(hn::MulAdd(hn::Set(tag, step), hn::LoadU(tag, row + j), hn::LoadU(tag, x + j)),
                 tag, x + j);
    for (; j < size; ++j) x[j] += step * row[j];
    x[i] = 0;
  }
  return has_moved;
}

bool solve_definite(double* rows, Size size, Size sides, Size stride) {
  const Tag<4> tag;
  constexpr Size kLanes = hn::MaxLanes(tag);
  for (Size k = 0; k < size; ++k) {
    double* pivot_row = rows + k * stride;
    if (pivot_row[k] <= 0 || !std::isfinite(pivot_row[k])) return false;
    const double inverse = 1 / pivot_row[k];
    for (Size i = k + 1; i < size; ++i) {
      const auto factor = hn::Set(tag, pivot_row[i] * inverse);
      double* row = rows + i * stride;
      for (Size j = i - i % kLanes; j < stride; j += kLanes)
        hn::StoreU(hn::NegMulAdd(factor, hn::LoadU(tag, pivot_row + j), hn::LoadU(tag, row + j)),
                   tag, row + j);
    }
    pivot_row[k] = inverse;
  }
  for (Size k = size - 1; k >= 0; --k) {
    for (Size side = size; side < size + sides; ++side) {
      const double solved = rows[k * stride + side] *= rows[k * stride + k];
      for (Size i = 0; i < k; ++i) rows[i * stride + side] -= solved * rows[i * stride + k];
    }
  }
  return true;
}

/// Compares each query with every value, which beats a search among a few.
void rank_by_counting(std::span<const double> sorted, std::span<const double> queries, int* ranks) {
  const Tag<kWidth> tag;
  const hn::Rebind<std::int32_t, Tag<kWidth>> integers;
  const auto one = hn::Set(tag, 1.0);
  Size i = 0;
  for (; i + kWidth <= std::ssize(queries); i += kWidth) {
    const auto query = hn::LoadU(tag, &queries[i]);
    auto count = hn::Zero(tag);
    for (const double value : sorted)
      count += hn::IfThenElseZero(hn::Set(tag, value) <= query, one);
    hn::StoreU(hn::DemoteTo(integers, count), integers, ranks + i);
  }
  for (; i < std::ssize(queries); ++i)
    ranks[i] = static_cast<int>(std::ranges::upper_bound(sorted, queries[i]) - sorted.begin());
}

/// All binary searches take each step together and without a branch, so the processor overlaps
/// them.
void rank(std::span<const double> sorted, std::span<const double> queries, int* ranks) {
  if (sorted.size() < 8 * kWidth) return rank_by_counting(sorted, queries, ranks);
  std::fill_n(ranks, queries.size(), 0);
  for (auto left = static_cast<unsigned>(sorted.size()), step = 0U; left > 0; left -= step) {
    step = std::max(left / 2, 1U);
    const double* last_of_step = &sorted[step - 1];
    for (Size i = 0; i < std::ssize(queries); ++i)
      ranks[i] += static_cast<int>(
          step & (0U - static_cast<unsigned>(last_of_step[ranks[i]] <= queries[i])));
  }
}

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace
}  // namespace ordq::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ordq::kernels {

HWY_EXPORT(sum_rows);
HWY_EXPORT(count_rows);
HWY_EXPORT(add_dots);
HWY_EXPORT(scale_rows);
HWY_EXPORT(lift_negatives);
HWY_EXPORT(solve_definite);
HWY_EXPORT(rank);

void sum_rows(const double* matrix, std::span<const int> rows, std::span<double> sum) {
  HWY_DYNAMIC_DISPATCH(sum_rows)(matrix, rows, sum);
}

void count_rows(const std::uint8_t* matrix, std::span<const int> rows, std::span<int> counts) {
  HWY_DYNAMIC_DISPATCH(count_rows)(matrix, rows, counts);
}

void add_dots(const double* matrix, std::span<const int> rows, std::span<const double> weights,
              double* sums) {
  HWY_DYNAMIC_DISPATCH(add_dots)(matrix, rows, weights, sums);
}

bool lift_negatives(std::span<double> values, const double* covariance) {
  return HWY_DYNAMIC_DISPATCH(lift_negatives)(values, covariance);
}

bool solve_definite(double* rows, Size size, Size sides, Size stride) {
  return HWY_DYNAMIC_DISPATCH(solve_definite)(rows, size, sides, stride);
}

void scale_rows(const double* matrix, std::span<const double> factors, Size width, double* scaled) {
  HWY_DYNAMIC_DISPATCH(scale_rows)(matrix, factors, width, scaled);
}

void rank(std::span<const double> sorted, std::span<const double> queries, int* ranks) {
  HWY_DYNAMIC_DISPATCH(rank)(sorted, queries, ranks);
}

}  // namespace ordq::kernels
#endif
