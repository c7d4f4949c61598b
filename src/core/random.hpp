#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "core/key.hpp"

namespace ordq {

/// The SplitMix64 generator. The standard's distributions differ between libraries; these do not.
class Rng {
 public:
  explicit Rng(const Key& seed) : state_(seed.low) {}
  explicit Rng(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  /// Uniform on 0..count-1.
  int below(int count) { return static_cast<int>(uniform() * count); }

  /// Standard normal, by Box and Muller.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// Many standard normal numbers. Marsaglia's polar method gives them in pairs, and so faster.
  void fill_normal(std::span<double> values) {
    for (std::size_t i = 0; i < values.size();) {
      const double x = 2 * uniform() - 1;
      const double y = 2 * uniform() - 1;
      const double square = x * x + y * y;
      if (square >= 1 || square == 0) continue;
      const double factor = std::sqrt(-2 * std::log(square) / square);
      values[i++] = factor * x;
      if (i < values.size()) values[i++] = factor * y;
    }
  }

  /// The logarithm of a gamma variable, by Marsaglia and Tsang; a small shape underflows without
  /// it.
  double log_gamma(double shape) {
    if (shape < 1) {
      const double boosted = log_gamma(shape + 1);
      return boosted + std::log(1 - uniform()) / shape;
    }
    const double d = shape - 1.0 / 3;
    while (true) {
      const double z = normal();
      const double v = std::pow(1 + z / std::sqrt(9 * d), 3);
      if (v > 0 && std::log(1 - uniform()) < z * z / 2 + d - d * v + d * std::log(v))
        return std::log(d * v);
    }
  }

  /// Poisson's, by multiplying uniform numbers; for a large mean, its normal approximation.
  double poisson(double mean) {
    if (mean > 100) return std::max(0.0, std::rint(mean + std::sqrt(mean) * normal()));
    int count = 0;
    for (double left = uniform() * std::exp(mean); left > 1; left *= uniform()) ++count;
    return count;
  }

  /// One step of a Fisher-Yates shuffle: swaps a random entry from `position` on into `position`,
  /// and returns where it came from.
  int shuffle_step(std::vector<int>& values, int position) {
    const int source = position + below(static_cast<int>(values.size()) - position);
    std::swap(values[position], values[source]);
    return source;
  }

  void shuffle(std::vector<int>& values) {
    for (int i = 0; i < std::ssize(values); ++i) shuffle_step(values, i);
  }

 private:
  std::uint64_t state_;
};

}  // namespace ordq
