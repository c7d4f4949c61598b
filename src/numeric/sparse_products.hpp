#pragma once

#include "core/sparse.hpp"

namespace ordq {

/// s v
Vector sparse_product(const SparseRows& s, const Vector& v);

/// s diag(factors) b
Matrix sparse_product(const SparseRows& s, const Vector& factors, const Matrix& b);

}  // namespace ordq
