#pragma once

#include "numeric/products.hpp"

namespace ordq {

/// a' a, where a is `rows` with each row times its factor.
inline Matrix scaled_gram(const Vector& factors, MatrixView rows) {
  Matrix scaled = Matrix::Zero(rows.rows(), padded_width(rows.cols()));
  for (Index i = 0; i < rows.rows(); ++i)
    add_multiple(factors[i], rows.row(i).data(), rows.cols(), &scaled(i, 0));
  return gram(scaled).topLeftCorner(rows.cols(), rows.cols());
}

}  // namespace ordq
