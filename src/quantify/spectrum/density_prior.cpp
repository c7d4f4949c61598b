#include "quantify/spectrum/density_prior.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

// Standard deviations of the log density, on an axis from 0 to 1. These and the other constants of
// `smooth` were set on the spectra of `bench/run unfolding development`.
constexpr double kSlopeDeviation = 30;
constexpr double kSlopeChange = 11;  // From one end to the other.
constexpr double kBumpHeight = 0.15;
constexpr double kRoughness = 0.01 * kBumpHeight;  // Of each bin by itself.

/// ln(sinh(x) / x): how far the mean of exp over [-x, x] exceeds its value at the middle.
double log_sinhc(double x) {
  x = std::max(std::abs(x), 1e-9);
  return x + std::log(-std::expm1(-2 * x) / (2 * x));
}

}  // namespace

DensityPrior::DensityPrior(const Binning& axis, const Vector& pilot_fit)
    : positions_((axis.low + axis.high) / 2), has_open_ends_(axis.has_open_ends) {
  const Index last = axis.size() - 1;
  const double span = positions_[last] - positions_[0];
  const Vector widths = axis.widths() / span;
  positions_ = (positions_.array() - positions_[0]) / span;
  flat_log_counts_ = widths.array().log();
  for (int round = 0; round < 3; ++round) {
    const Vector density = pilot_fit - flat_log_counts_;
    for (Index j = 0; j <= last; ++j) {
      const Index left = std::max<Index>(j - 1, 0);
      const Index right = std::min(j + 1, last);
      const double slope =
          (density[right] - density[left]) / (positions_[right] - positions_[left]);
      flat_log_counts_[j] = std::log(widths[j]) + log_sinhc(slope * widths[j] / 2);
    }
  }
}

DensityPrior DensityPrior::integrated_random_walk(const Binning& axis, const Vector& pilot_fit) {
  DensityPrior prior(axis, pilot_fit);
  const Vector& positions = prior.positions_;
  prior.innovations_ = Matrix::Zero(axis.size() - 2, axis.size());
  // Given the first two bins, each innovation fixes one more. The slope then fixes the second.
  prior.log_determinant_ = -std::log(positions[1]);
  for (Index i = 0; i < prior.innovations(); ++i) {
    const double before = positions[i + 1] - positions[i];
    const double after = positions[i + 2] - positions[i + 1];
    auto row = prior.innovations_.row(i).segment(i, 3);
    row << 1 / before, -1 / before - 1 / after, 1 / after;
    row /= kSlopeChange * std::sqrt((before + after) / 2);
    prior.log_determinant_ += std::log(row[2]);
  }
  return prior;
}

DensityPrior DensityPrior::gaussian_process(const Binning& axis, const Vector& pilot_fit,
                                            double length) {
  DensityPrior prior(axis, pilot_fit);
  const Matrix positions = prior.positions_.replicate(1, axis.size()) / length;
  const auto [values, vectors] =
      eigensystem_of((-(positions - positions.transpose()).array().square() / 2).max(-50).exp());
  const Vector scales =
      (kBumpHeight * kBumpHeight * values.array() + kRoughness * kRoughness).rsqrt();
  // Under the symmetric root, each innovation belongs to its own place on the axis.
  prior.innovations_ = product(vectors * scales.asDiagonal(), vectors.transpose());
  prior.log_determinant_ = scales.array().log().sum();
  return prior;
}

DensityPrior::Normal DensityPrior::with(const Vector& scales) const {
  const Index size = positions_.size();
  Normal normal{.mean = flat_log_counts_,
                .root = Matrix::Zero(innovations() + 1, size),
                .variances = Vector::Ones(innovations()),
                .log_determinant = log_determinant_ - scales.array().log().sum()};
  auto standardised = normal.root.topRows(innovations());
  standardised = scales.cwiseInverse().asDiagonal() * innovations_;
  // Adds a multiple of `shape` to the log density, with this prior precision, and integrates it
  // out.
  const auto marginalise = [&](const Vector& shape, double precision) {
    const Vector effect = standardised * shape;
    const double total = precision + effect.squaredNorm();
    standardised -= effect * (effect.transpose() * standardised).eval() /
                    (total + std::sqrt(precision * total));
    normal.variances -= effect.cwiseAbs2() / total;
    normal.log_determinant -= std::log(total) / 2;
  };
  if (innovations() == size) {  // Second differences ignore a line by themselves.
    marginalise(Vector::Ones(size), 0);
    marginalise(positions_, 0);
  }
  if (has_open_ends_) {
    marginalise(Vector::Unit(size, 0), 1);
    marginalise(Vector::Unit(size, size - 1), 1);
  }
  normal.root(innovations(), 0) = -1 / kSlopeDeviation;
  normal.root(innovations(), size - 1) = 1 / kSlopeDeviation;
  return normal;
}

}  // namespace ordq
