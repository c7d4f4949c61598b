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

constexpr int kStepsPerDiagonal = 60;

/// The iterations that cost as much as factorising for each output, from so many Gram matrices.
double steps_to_factorise(const Design& design, Index outputs, Index grams) {
  const double entries = design.entries_per_row();
  const auto rows = static_cast<double>(design.rows());
  const double gram_share = static_cast<double>(grams) / static_cast<double>(outputs);
  const double update =
      gram_share * rows * entries * (entries + 30) + 2 * std::pow(design.columns(), 3);
  return update / (4 * rows * (entries + 30) * (1 + 4.0 / static_cast<double>(outputs)));
}

Cholesky factorise(Matrix gram, const Vector& floor) {
  gram.diagonal() += floor;
  return Cholesky(gram);
}

}  // namespace

Curvature::Curvature(Matrix gram, const Vector& floor)
    : whole_(factorise(std::move(gram), floor)) {}

Curvature Curvature::of(const Design& design, const Vector& item_weights, const Vector& floor) {
  if (fits_whole(design, 1)) return {design.weighted_gram(item_weights), floor};
  return diagonals(design, item_weights, floor).front();
}

std::vector<Curvature> Curvature::diagonals(const Design& design, const Matrix& item_weights,
                                            const Vector& floor) {
  const auto [sums, squares] = design.weighted_moments(item_weights);
  return column_of<std::vector<Curvature>>(all_items(sums.cols()), [&](int k) {
    return Curvature(design, sums.col(k), squares.col(k), floor);
  });
}

Curvature::Curvature(const Design& design, const Vector& sums, const Vector& squares,
                     const Vector& floor)
    : intercept_(design.intercept()) {
  const double total = sums[intercept_] + floor[intercept_];
  means_ = sums / total;
  means_[intercept_] = 0;
  Vector spread = (squares - sums.cwiseProduct(means_)).cwiseMax(0);
  // Terms of a text share one scale. Treating the rare ones alike keeps the steps near the span of
  // the items, where the optimum lies, which matters once the features outnumber them.
  if (auto given = spread.tail(design.given_sparse()); given.size() > 0)
    given.array() += given.mean();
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
  if (!fits_whole(design, outputs)) return kStepsPerDiagonal;
  return static_cast<int>(std::clamp(steps_to_factorise(design, outputs, outputs), 4.0, 200.0));
}

OutputCurvatures::OutputCurvatures(const Design& design, Index outputs) : design_(design) {
  constexpr int kFewSteps = 20;
  const auto steps = static_cast<int>(std::min(steps_to_factorise(design, outputs, 1), 1e3));
  steps_left_ = steps > kFewSteps ? steps : 0;
}

int OutputCurvatures::update(const Eigen::MatrixXd& item_weights, const Vector& floor) {
  const Index outputs = item_weights.cols();
  curvatures_.clear();
  if (!fits_whole(design_, outputs) || (grams_.empty() && steps_left_ > 0)) {
    curvatures_ = Curvature::diagonals(design_, item_weights, floor);
    return steps_left_ > 0 ? std::min(steps_left_, kStepsPerDiagonal) : kStepsPerDiagonal;
  }
  const Vector totals = item_weights.colwise().sum().cwiseMax(1e-100);
  if (steps_left_ <= 0) {
    grams_.resize(grams_.empty() ? 1 : outputs);
    for (int k = 0; k < count_of(grams_); ++k)
      grams_[k] = design_.weighted_gram(item_weights.col(k) / totals[k]);
    steps_left_ = Curvature::steps_per_update(design_, outputs);
  }
  for (int k = 0; k < outputs; ++k)
    curvatures_.emplace_back(totals[k] * grams_[k % count_of(grams_)], floor);
  return steps_left_;
}

}  // namespace ordq
