#include "quantify/spectrum/folding.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/products.hpp"

namespace ordq {

// Column a, with variances s and total variance t, has the covariance diag s - sa' - as' + t aa'.
Vector ResponseNoise::cell_variances(const Vector& truth) const {
  const Vector squares = truth.cwiseProduct(factors).cwiseAbs2();
  return ((variances.array() * (1 - 2 * fractions.array())).matrix() * squares +
          fractions.cwiseAbs2() * squares.cwiseProduct(total_variances))
      .cwiseMax(0);
}

Matrix ResponseNoise::propagated(const Matrix& gain, const Vector& truth) const {
  if (fractions.size() == 0) return Matrix::Zero(gain.rows(), gain.rows());
  const Vector squares = truth.cwiseProduct(factors).cwiseAbs2();
  const Matrix moved = product(gain, fractions);
  const Matrix mixed = product(
      (moved * total_variances.asDiagonal() / 2 - product(gain, variances)) * squares.asDiagonal(),
      moved.transpose());
  return gram((variances * squares).cwiseSqrt().asDiagonal() * gain.transpose()) + mixed +
         mixed.transpose();
}

Vector ResponseNoise::draw(const Vector& truth, Rng& rng) const {
  Vector error = Vector::Zero(fractions.rows());
  Vector seen = error;
  for (Index j = 0; j < fractions.cols(); ++j) {
    rng.fill_normal(span_of(seen));
    seen.array() *= variances.col(j).array().sqrt();
    const double lost =
        rng.normal() * std::sqrt(std::max(total_variances[j] - variances.col(j).sum(), 0.0));
    error += truth[j] * factors[j] * (seen - (seen.sum() + lost) * fractions.col(j));
  }
  return error;
}

Folding Folding::of_whole_bins(BinGrid grid, Items bins, Matrix response) {
  Folding folding{
      .grid = std::move(grid), .bins = std::move(bins), .response = std::move(response)};
  const auto per_bin = static_cast<int>(folding.grid.slices_per_bin());
  folding.by_slice.width = folding.slices();
  for (const auto cell : folding.response.rowwise()) {
    for (int slice = 0; slice < folding.by_slice.width; ++slice) {
      if (cell[slice / per_bin] > 0) folding.by_slice.add(slice, cell[slice / per_bin]);
    }
    folding.by_slice.end_row();
  }
  return folding;
}

bool Folding::measures(int bin) const {
  return std::ranges::binary_search(bins, bin) && !std::ranges::binary_search(unmeasured, bin);
}

Index Folding::grid_slice(Index slice) const {
  const Index per_bin = grid.slices_per_bin();
  return bins[slice / per_bin] * per_bin + slice % per_bin;
}

Vector Folding::even_slices(const Vector& counts) const {
  const Index per_bin = grid.slices_per_bin();
  return counts.transpose().replicate(per_bin, 1).reshaped() / static_cast<double>(per_bin);
}

Matrix Folding::contributions(const Vector& slices) const {
  const Index per_bin = grid.slices_per_bin();
  Matrix expected = Matrix::Zero(response.rows(), response.cols());
  for (Index cell = 0; cell < expected.rows(); ++cell)
    by_slice.for_each(cell, [&](int slice, double chance) {
      expected(cell, slice / per_bin) += chance * slices[slice];
    });
  return expected;
}

SparseRows Folding::bin_sums() const {
  SparseRows sums{.width = slices()};
  for (int slice = 0; slice < sums.width; ++slice) {
    sums.add(slice, 1);
    if ((slice + 1) % grid.slices_per_bin() == 0) sums.end_row();
  }
  return sums;
}

ResponseError::ResponseError(const Folding& folding, const Vector& slices)
    : noise_(folding.noise), cells_(folding.response.rows()) {
  const Index per_bin = folding.grid.slices_per_bin();
  const Matrix expected = folding.contributions(slices);
  equivalent_counts_ = expected.colwise().sum().cwiseQuotient(
      folding.response.colwise().sum().cwiseMax(kLeastExpected));
  if (folding.split_errors.size() == 0) return;
  // The count of a flow bin is arbitrary, so only the shape of its inflow has an error.
  Vector counts = equivalent_counts_;
  for (Index bin = 0; bin < counts.size(); ++bin) {
    if (folding.grid.is_reported(folding.bins[bin]))
      counts[bin] = slices.segment(bin * per_bin, per_bin).sum();
  }
  split_shifts_ =
      (expected - folding.response * counts.asDiagonal()) * folding.split_errors.asDiagonal();
}

Vector ResponseError::cell_variances() const {
  Vector variances = noise_.fractions.size() > 0 ? noise_.cell_variances(equivalent_counts_)
                                                 : Vector(Vector::Zero(cells_));
  if (split_shifts_.size() > 0) variances += split_shifts_.rowwise().squaredNorm();
  return variances;
}

Matrix ResponseError::propagated(const Matrix& gain) const {
  Matrix covariance = noise_.propagated(gain, equivalent_counts_);
  if (split_shifts_.size() > 0) covariance += gram(product(gain, split_shifts_).transpose());
  return covariance;
}

Vector ResponseError::draw(Rng& rng) const {
  Vector error = noise_.fractions.size() > 0 ? noise_.draw(equivalent_counts_, rng)
                                             : Vector(Vector::Zero(cells_));
  for (const auto shift : split_shifts_.colwise()) error += rng.normal() * shift;
  return error;
}

}  // namespace ordq
