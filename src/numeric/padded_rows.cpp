#include "numeric/padded_rows.hpp"

#include "numeric/kernels.hpp"

namespace ordq {

PaddedRows::PaddedRows(MatrixView matrix, ItemsView chosen)
    : width_(matrix.cols()),
      rows_(Matrix::Zero(count_of(chosen), padded_width(width_))),
      all_(all_items(rows_.rows())),
      slab_(std::min<Index>(rows_.rows(), 48), rows_.cols()) {
  for (Index i = 0; const int row : chosen)
    std::copy_n(matrix.row(row).data(), width_, &rows_(i++, 0));
}

Vector PaddedRows::dots(const Vector& x) const {
  Vector padded = Vector::Zero(rows_.cols());
  padded.head(width_) = x;
  Vector sums = Vector::Zero(rows_.rows());
  kernels::add_dots(rows_.data(), all_, span_of(padded), sums.data());
  return sums;
}

Vector PaddedRows::weighted_sum(const Eigen::Ref<const Vector>& weights) const {
  return product(Matrix::Map(weights.data(), 1, weights.size()), rows_).row(0).head(width_);
}

// Slabs stay in the L1 cache, and only the panels from the diagonal down are formed.
Matrix PaddedRows::weighted_gram(const Eigen::Ref<const Vector>& weights) const {
  constexpr Index kPanel = 12;
  const Index size = rows_.cols();
  Matrix lower = Matrix::Zero(size, size);
  for (Index first = 0; first < rows_.rows(); first += slab_.rows()) {
    const Index count = std::min(slab_.rows(), rows_.rows() - first);
    kernels::scale_rows(&rows_(first, 0), std::span(weights.data() + first, count), size,
                        slab_.data());
    for (Index column = 0; column < size; column += kPanel) {
      const Index width = std::min(kPanel, size - column);
      add_transposed_product(slab_.block(0, column, count, size - column),
                             rows_.block(first, column, count, width),
                             lower.block(column, column, size - column, width));
    }
  }
  return lower.topLeftCorner(width_, width_).selfadjointView<Eigen::Lower>();
}

}  // namespace ordq
