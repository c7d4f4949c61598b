#include "classify/curvature.hpp"

#include <algorithm>
#include <cmath>

namespace ordq {
namespace {

bool fits_whole(const Design& design, Index outputs) {
  constexpr Index kMostEntries = 16'000'000;
  constexpr Index kMostWidth = 1500;
  const Index size = design.columns();
  return size <= kMostWidth && outputs * size * size <= kMostEntries;
}

}  // namespace

Curvature::Curvature(const Design& design, const Vector& item_weights, const Vector& floor,
                     Index outputs)
    : intercept_(design.intercept()) {
  if (fits_whole(design, outputs)) {
    Matrix block = design.weighted_gram(item_weights);
    block.diagonal() += floor;
    whole_.emplace(block);
    return;
  }
  const auto [sums, squares] = design.weighted_moments(item_weights);
  const double total = sums[intercept_] + floor[intercept_];
  means_ = sums / total;
  means_[intercept_] = 0;
  Vector spread = (squares - sums.cwiseProduct(means_)).cwiseMax(0);
  // Terms of a text share one scale. Treating them alike keeps the steps within the span of the
  // items, where the optimum lies, which matters once the features outnumber them.
  if (auto given = spread.tail(design.given_sparse()); given.size() > 0)
    given.setConstant(given.mean());
  inverse_diagonal_ = (spread + floor).cwiseInverse();
}

Vector Curvature::solve(Vector vector) const {
  if (whole_) return whole_->solve(std::move(vector));
  const double level = vector[intercept_];
  vector = (vector - level * means_).cwiseProduct(inverse_diagonal_);
  vector[intercept_] -= means_.dot(vector);
  return vector;
}

int Curvature::steps_per_update(const Design& design, Index outputs) {
  if (!fits_whole(design, outputs)) return 60;
  const double entries = design.entries_per_row();
  const auto rows = static_cast<double>(design.rows());
  const double update = rows * entries * (entries + 30) + 2 * std::pow(design.columns(), 3);
  const double step = 4 * rows * (entries + 30) * (1 + 4.0 / static_cast<double>(outputs));
  return std::max(4, static_cast<int>(std::min(update / step, 200.0)));
}

}  // namespace ordq
