#include "numeric/products.hpp"

#include <algorithm>

#include "numeric/kernels.hpp"

namespace ordq {
namespace {

void add(const double* a, Index row_stride, Index depth_stride, MatrixView b, MatrixBlock& c) {
  if (b.size() == 0 || c.size() == 0) return;  // Their pointers may be null.
  kernels::multiply_add({.rows = c.rows(),
                         .columns = c.cols(),
                         .depth = b.rows(),
                         .a = a,
                         .a_row_stride = row_stride,
                         .a_depth_stride = depth_stride,
                         .b = b.data(),
                         .b_stride = b.outerStride(),
                         .c = c.data(),
                         .c_stride = c.outerStride()});
}

}  // namespace

void add_product(MatrixView a, MatrixView b, MatrixBlock c) {
  add(a.data(), a.outerStride(), 1, b, c);
}

Matrix product(MatrixView a, MatrixView b) {
  Matrix c = Matrix::Zero(a.rows(), b.cols());
  add_product(a, b, c);
  return c;
}

void add_transposed_product(MatrixView a, MatrixView b, MatrixBlock c) {
  add(a.data(), 1, a.outerStride(), b, c);
}

void add_lower_gram(MatrixView slab, Matrix& sums) {
  constexpr Index kPanel = 12;
  const Index size = slab.cols();
  const Index depth = slab.rows();
  if (constexpr Index kMostUnpacked = 48; size <= kMostUnpacked) {
    for (Index column = 0; column < size; column += kPanel) {
      const Index width = std::min(kPanel, size - column);
      add_transposed_product(slab.rightCols(size - column), slab.middleCols(column, width),
                             sums.block(column, column, size - column, width));
    }
    return;
  }
  // Each panel of columns is copied to one place, so that the kernel reads it in order.
  Matrix panels((size + kPanel - 1) / kPanel * depth, kPanel);
  const auto panel = [&](Index first) {
    return panels.block(first / kPanel * depth, 0, depth, std::min(kPanel, size - first));
  };
  for (Index row = 0; row < size; row += kPanel) {
    auto left = panel(row);
    left = slab.middleCols(row, left.cols());
    for (Index column = 0; column <= row; column += kPanel) {
      const auto right = panel(column);
      add_transposed_product(left, right, sums.block(row, column, left.cols(), right.cols()));
    }
  }
}

Matrix gram(const Matrix& a) {
  Matrix lower = Matrix::Zero(a.cols(), a.cols());
  for (Index first = 0; first < a.rows(); first += kGramSlabRows) {
    add_lower_gram(a.middleRows(first, std::min(kGramSlabRows, a.rows() - first)), lower);
  }
  return lower.selfadjointView<Eigen::Lower>();
}

}  // namespace ordq
