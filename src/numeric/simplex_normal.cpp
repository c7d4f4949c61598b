#include "numeric/simplex_normal.hpp"

#include <cmath>
#include <numbers>

#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

struct Normal {
  double mean;
  double variance;
};

/// The moments of a normal variable, given that it exceeds `floor`.
Normal cut_below(const Normal& whole, double floor) {
  constexpr double kFarBelow = -25;  // From here erfc nears its underflow, and a series is exact.
  const double deviation = std::sqrt(whole.variance);
  const double z = (whole.mean - floor) / deviation;
  if (z < kFarBelow) {
    const double small = 1 / (z * z);
    return {.mean = floor - deviation / z * (1 - 2 * small),
            .variance = whole.variance * std::max(small * (1 - 6 * small), 1e-6)};
  }
  const double hazard =
      std::sqrt(2 / std::numbers::pi) * std::exp(-z * z / 2) / std::erfc(-z / std::numbers::sqrt2);
  return {.mean = whole.mean + deviation * hazard,
          .variance = whole.variance * (1 - hazard * (z + hazard))};
}

/// A rank-one update: sets the mean and variance of one linear combination, and keeps the
/// conditional distribution of the rest.
void move_along(SimplexMoments& moments, const Vector& covariances, const Normal& from,
                const Normal& to) {
  moments.mean += (to.mean - from.mean) / from.variance * covariances;
  const double factor = (to.variance - from.variance) / (from.variance * from.variance);
  for (Index i = 0; i < covariances.size(); ++i) {
    add_multiple(factor * covariances[i], covariances.data(), covariances.size(),
                 &moments.covariance(i, 0));
  }
}

}  // namespace

SimplexMoments moments_of(const SimplexNormal& density) {
  constexpr int kMostSweeps = 100;
  constexpr double kTolerance = 1e-3;  // In standard deviations.
  const Index size = density.pull.size();
  const auto count = static_cast<double>(size);
  // The factors start with the moments of the uniform distribution.
  Vector precisions = Vector::Constant(size, count * count);
  Vector pulls = Vector::Constant(size, count);

  SimplexMoments moments{.uncut_centres = Vector(size), .uncut_variances = Vector(size)};
  moments.covariance =
      gram(Cholesky(density.precision + Matrix(precisions.asDiagonal())).inverse_factor());
  moments.mean = moments.covariance * (density.pull + pulls);
  Vector column = moments.covariance.rowwise().sum();
  move_along(moments, column, {.mean = moments.mean.sum(), .variance = column.sum()},
             {.mean = 1, .variance = 0});

  for (int sweep = 0; sweep < kMostSweeps && !moments.converged; ++sweep) {
    moments.converged = true;
    for (Index j = 0; j < size; ++j) {
      const Normal now{.mean = moments.mean[j], .variance = moments.covariance(j, j)};
      const double precision = std::max(1 / now.variance - precisions[j], 1e-3);
      const double pull = now.mean / now.variance - pulls[j];
      moments.uncut_centres[j] = pull / precision;
      moments.uncut_variances[j] = 1 / precision;
      const Normal cut =
          cut_below({.mean = pull / precision, .variance = 1 / precision}, density.floor);
      precisions[j] = 1 / cut.variance - precision;
      pulls[j] = cut.mean / cut.variance - pull;
      if (std::abs(cut.mean - now.mean) > kTolerance * std::sqrt(cut.variance) ||
          std::abs(cut.variance - now.variance) > 2 * kTolerance * cut.variance)
        moments.converged = false;
      column = moments.covariance.row(j);
      move_along(moments, column, now, cut);
    }
  }
  return moments;
}

}  // namespace ordq
