// Measures this core's FMA peak and cache bandwidth, and the hottest kernels against them, on each
// instruction set that it can run.

#include <fmt/format.h>

#include "numeric/gaussian_kernel.hpp"
#include "numeric/instruction_sets.hpp"
#include "numeric/kernels.hpp"
#include "numeric/weighted_rows.hpp"
#include "timing.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "../bench/kernel_rates.cpp"
#include <hwy/foreach_target.h>  // Must precede the other Highway headers.

#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ordq::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector types' attributes.

/// About `count` multiply-adds of floats, in independent chains.
float chain_multiply_adds(Index count, float factor) {
  constexpr Index kChains = 12;
  const hn::ScalableTag<float> tag;
  hn::Vec<decltype(tag)> sums[kChains];
#pragma GCC unroll 12
  for (Index i = 0; i < kChains; ++i) sums[i] = hn::Set(tag, factor + static_cast<float>(i));
  const auto step = hn::Set(tag, factor);
  for (Index done = 0; done < count; done += kChains * static_cast<Index>(hn::Lanes(tag))) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::MulAdd(step, sum, step);
  }
  auto total = hn::Zero(tag);
#pragma GCC unroll 12
  for (const auto& sum : sums) total += sum;
  return hn::GetLane(total);
}

/// `count` is a multiple of 128.
float read_floats(const float* values, Index count) {
  constexpr Index kChains = 8;
  const hn::ScalableTag<float> tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  hn::Vec<decltype(tag)> seen[kChains];
#pragma GCC unroll 8
  for (auto& bits : seen) bits = hn::Zero(tag);
  for (Index first = 0; first < count; first += kChains * lanes) {
#pragma GCC unroll 8
    for (Index i = 0; i < kChains; ++i)
      seen[i] = hn::Or(seen[i], hn::Load(tag, values + first + i * lanes));
  }
  auto total = hn::Zero(tag);
#pragma GCC unroll 8
  for (const auto& bits : seen) total += bits;
  return hn::GetLane(total);
}

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace
}  // namespace ordq::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ordq {
namespace {

HWY_EXPORT(chain_multiply_adds);
HWY_EXPORT(read_floats);

/// One call of a kernel, and what it cannot do without.
struct Workload {
  std::string name;
  std::function<void()> call;
  double float_multiply_adds;  ///< One of doubles counts twice.
  Index bytes_read;
  Index bytes_held;  ///< The size of the data from which those come.
};

/// Many short rounds, so that some escape the machine's other work.
double seconds_per_call(const std::function<void()>& call) {
  constexpr double kRoundSeconds = 1e-3;
  const auto repeated = [&](int calls, int rounds) {
    return best_seconds(rounds,
                        [&] {
                          for (int i = 0; i < calls; ++i) call();
                        }) /
           calls;
  };
  return repeated(1 + static_cast<int>(kRoundSeconds / std::max(repeated(20, 2), 1e-7)), 100);
}

double multiply_adds_per_second() {
  constexpr Index kCount = 1'000'000;
  return kCount / seconds_per_call([] { HWY_DYNAMIC_DISPATCH(chain_multiply_adds)(kCount, 0.5F); });
}

double bytes_per_second(Index held) {
  const Index count = held / 512 * 128;
  const auto values = hwy::AllocateAligned<float>(count);
  std::fill_n(values.get(), count, 1.0F);
  return 4.0 * static_cast<double>(count) /
         seconds_per_call([&] { HWY_DYNAMIC_DISPATCH(read_floats)(values.get(), count); });
}

template <class Real>
Workload em_step(const std::string& name, Index rows, Index classes) {
  WeightedRows<Real> tiles;
  tiles.assign(WeightedRows<Real>::rounded(Matrix::Constant(rows, classes, 0.1)), all_items(rows),
               std::vector(rows, 1e-3));
  const Index bytes = rows * classes * static_cast<Index>(sizeof(Real));
  return {.name = fmt::format("{}, {} × {}", name, rows, classes),
          .call = [tiles, mix = Vector(Vector::Ones(classes)),
                   sum = Vector()]() mutable { tiles.support(mix, sum); },
          .float_multiply_adds = static_cast<double>(bytes) / 2,
          .bytes_read = bytes,
          .bytes_held = bytes};
}

Workload matrix_product(Index rows, Index depth, Index columns) {
  const Index bytes = (rows + columns) * depth * 8;
  return {.name = fmt::format("Product, {} × {} × {}", rows, depth, columns),
          .call = [a = Matrix(Matrix::Ones(rows, depth)), b = Matrix(Matrix::Ones(depth, columns)),
                   c = Matrix(Matrix::Zero(rows, columns))]() mutable { add_product(a, b, c); },
          .float_multiply_adds = 2 * static_cast<double>(rows * depth * columns),
          .bytes_read = bytes,
          .bytes_held = bytes};
}

/// Only the squared differences count as necessary, and neither the differences nor the
/// exponentials.
Workload gaussian_sums(Index rows, Index points, Index width) {
  const GaussianKernel kernel(0.1);
  const Index bytes = (rows + points) * width * 4;
  return {.name = fmt::format("Kernel density, {} × {} × {}", rows, points, width),
          .call = [tiles = kernel.rows(Matrix::Constant(rows, width, 0.1)),
                   others = kernel.points(Matrix::Constant(points, width, 0.2)),
                   sums = Vector()]() mutable { sums = GaussianKernel::sums(tiles, others); },
          .float_multiply_adds = static_cast<double>(rows * points * width),
          .bytes_read = bytes,
          .bytes_held = bytes};
}

/// A row for each instruction set, against that set's own peak and bandwidth.
void report(const Workload& work) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const double seconds = seconds_per_call(work.call);
    const double peak = multiply_adds_per_second();
    const double bandwidth = bytes_per_second(work.bytes_held);
    const double computing = work.float_multiply_adds / peak;
    const double reading = static_cast<double>(work.bytes_read) / bandwidth;
    fmt::print("| {} | {} | {:.2f} µs | {} | {:.0f}% |\n", work.name, kernels::instruction_set(),
               1e6 * seconds,
               computing > reading ? fmt::format("FMA, {:.0f} GFLOP/s of floats", 2e-9 * peak)
                                   : fmt::format("cache, {:.0f} GB/s", 1e-9 * bandwidth),
               100 * std::max(computing, reading) / seconds);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace ordq

int main() try {
  using namespace ordq;
  fmt::print(
      "| Kernel | Instruction set | A call | Bound | Share of it |\n|---|---|---|---|---|\n");
  report(em_step<float>("EM step on items", 1000, 10));
  report(em_step<float>("EM step on items", 1000, 28));
  report(matrix_product(64, 280, 12));
  report(gaussian_sums(64, 300, 26));
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
#endif
