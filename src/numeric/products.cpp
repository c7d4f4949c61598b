#include "numeric/products.hpp"

#include <algorithm>

#include "numeric/kernels.hpp"

namespace ordq {
namespace {

void add(const double* a, Index row_stride, Index depth_stride, MatrixView b, MatrixBlock& c) {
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

void add_transposed_product(MatrixView a, MatrixView b, MatrixBlock c) {
  add(a.data(), 1, a.outerStride(), b, c);
}

Matrix gram(const Matrix& a) {
  constexpr Index kDepth = 96;  // A slab of this many rows stays in the cache.
  constexpr Index kPanel = 24;
  const Index size = a.cols();
  Matrix result = Matrix::Zero(size, size);
  for (Index first = 0; first < a.rows(); first += kDepth) {
    const auto slab = a.middleRows(first, std::min(kDepth, a.rows() - first));
    for (Index column = 0; column < size; column += kPanel) {  // The lower triangle is enough.
      const Index width = std::min(kPanel, size - column);
      add_transposed_product(slab.rightCols(size - column), slab.middleCols(column, width),
                             result.block(column, column, size - column, width));
    }
  }
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < i; ++j) result(j, i) = result(i, j);
  }
  return result;
}

}  // namespace ordq
