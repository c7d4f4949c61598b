#include "classify/linear/curvature.hpp"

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

Cholesky factorise(Matrix gram, const Vector& floor) {
  gram.diagonal() += floor;
  return Cholesky(gram);
}

}  // namespace

Curvature::Curvature(Matrix gram, const Vector& floor)
    : whole_(factorise(std::move(gram), floor)) {}

Curvature::Curvature(const Design& design, const Vector& item_weights, const Vector& floor,
                     Index outputs)
    : intercept_(design.intercept()) {
  if (fits_whole(design, outputs)) {
    whole_ = factorise(design.weighted_gram(item_weights), floor);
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

int OutputCurvatures::update(const Design& design, const Matrix& item_weights,
                             const Vector& floor) {
  const Index outputs = item_weights.cols();
  curvatures_.clear();
  if (!fits_whole(design, outputs)) {
    for (Index k = 0; k < outputs; ++k)
      curvatures_.emplace_back(design, item_weights.col(k), floor, outputs);
    return Curvature::steps_per_update(design, outputs);
  }
  const Vector totals = item_weights.colwise().sum().cwiseMax(1e-100);
  if (steps_left_ <= 0) {
    grams_.resize(grams_.empty() ? 1 : outputs);
    for (int k = 0; k < count_of(grams_); ++k)
      grams_[k] = design.weighted_gram(item_weights.col(k) / totals[k]);
    steps_left_ = Curvature::steps_per_update(design, outputs);
  }
  for (int k = 0; k < outputs; ++k)
    curvatures_.emplace_back(totals[k] * grams_[k % count_of(grams_)], floor);
  return steps_left_;
}

}  // namespace ordq
